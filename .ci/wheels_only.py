"""Fail if installing the project on a lab's system would need a compiler: `wheels_only.py PYPROJECT`."""

import os
import subprocess
import sys
import tomllib

# The oldest systems that docs/install.md promises.
MACOS = "14.0"
# These have no wheel, and need no compiler.
PURE_PYTHON = {"esprima"}
SYSTEMS = ("x86_64-pc-windows-msvc", "x86_64-manylinux_2_35", "aarch64-apple-darwin")


def without_wheel(project: str, system: str) -> dict[str, str]:
    """Resolve as an install does: --only-binary would pick older releases, and hide the fault."""
    command = [
        "uv",
        "pip",
        "compile",
        "-q",
        "--format=pylock.toml",
        "--python-version=3.11",
        "--all-extras",
        project,
    ]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": MACOS}
    lock = subprocess.check_output([*command, f"--python-platform={system}"], env=environment, text=True)
    return {one["name"]: one["version"] for one in tomllib.loads(lock)["packages"] if not one.get("wheels")}


if __name__ == "__main__":
    faults = [
        f"{name} {version} has no wheel for {system}. Change its bounds in pyproject.toml."
        for system in SYSTEMS
        for name, version in without_wheel(sys.argv[1], system).items()
        if name not in PURE_PYTHON
    ]
    sys.exit("\n".join(faults) or None)
