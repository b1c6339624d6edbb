"""The desktop shortcut that opens the launcher in a study's folder, in each system's format.

A shortcut names the environment's own Python, whose path an upgrade keeps. The folder is an argument,
because Windows ignores a working folder that no longer exists, and the data would go elsewhere.
"""

import re
import shlex
import subprocess
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, ClassVar

from platformdirs import user_desktop_path

from cuelock.data.files import write_whole
from cuelock.errors import BadInput


@dataclass(frozen=True)
class Shortcut(ABC):
    study: Path
    suffix: ClassVar[str]

    @property
    def arguments(self) -> list[str]:
        """With -P, a lab's file such as tasks.py is not imported in place of ours."""
        return ["-P", "-m", "cuelock", "--study", str(self.study)]

    @abstractmethod
    def write(self, path: Path) -> None: ...

    @abstractmethod
    def is_saved_as(self, path: Path) -> bool:
        """Return True if that file is this study's shortcut, with whichever Python."""

    def add_to(self, desktop: Path) -> Path:
        """Renew this study's shortcut, or else take the first free name. No other file is replaced."""
        desktop.mkdir(parents=True, exist_ok=True)
        stem = f"cuelock {self.study.name}".strip()
        own = (path for path in sorted(desktop.glob(f"cuelock*{self.suffix}")) if path.is_file())
        names = (f"{stem} ({n})" if n > 1 else stem for n in count(1))
        free = (path for name in names if not (path := desktop / f"{name}{self.suffix}").exists())
        chosen = next(filter(self.is_saved_as, own), None) or next(free)
        self.write(chosen)
        return chosen


class WindowsLink(Shortcut):
    suffix = ".lnk"

    def write(self, path: Path) -> None:
        import pythoncom
        from win32api import ExpandEnvironmentStrings

        if ExpandEnvironmentStrings(str(self.study)) != str(self.study):
            raise BadInput(
                f"In a shortcut, Windows would read part of {self.study} as a variable.",
                "Use a name without %.",
            )
        link, file = _empty_link()
        # Unlike python.exe, it opens no console.
        link.SetPath(str(Path(sys.executable).with_name("pythonw.exe")))
        link.SetArguments(subprocess.list2cmdline(self.arguments))
        link.SetWorkingDirectory(str(self.study))
        try:
            file.Save(str(path), True)
        except pythoncom.com_error as error:
            raise OSError(error.hresult, error.strerror) from error

    def is_saved_as(self, path: Path) -> bool:
        import pythoncom

        link, file = _empty_link()
        try:
            file.Load(str(path))
        except pythoncom.com_error:
            return False
        # The size leaves room for the longest command line; the default would cut a long path.
        return bool(link.GetArguments(32_767) == subprocess.list2cmdline(self.arguments))


def _empty_link() -> tuple[Any, Any]:
    """Return a Windows shortcut, and the interface that loads and saves it."""
    import pythoncom
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(
        shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
    )
    return link, link.QueryInterface(pythoncom.IID_IPersistFile)


class DesktopEntry(Shortcut):
    """Linux: the format of freedesktop.org's Desktop Entry Specification."""

    suffix = ".desktop"

    def write(self, path: Path) -> None:
        name = path.stem.replace("\\", "\\\\")
        command = _exec_value([sys.executable, *self.arguments])
        _write_executable(path, f"[Desktop Entry]\nType=Application\nName={name}\nExec={command}\n")

    def is_saved_as(self, path: Path) -> bool:
        return f" {_exec_value(self.arguments)}\n".encode() in path.read_bytes()


def _exec_value(words: list[str]) -> str:
    """Quote each word. Then escape the whole, as any value in that file, and the % of field codes."""
    quoted = " ".join('"{}"'.format(re.sub(r'["`$\\]', r"\\\g<0>", word)) for word in words)
    return quoted.replace("\\", "\\\\").replace("%", "%%")


class TerminalScript(Shortcut):
    """macOS: it opens in Terminal, so the task has Terminal's permission for Input Monitoring."""

    suffix = ".command"

    def write(self, path: Path) -> None:
        _write_executable(path, f"#!/bin/sh\nexec {shlex.join([sys.executable, *self.arguments])}\n")

    def is_saved_as(self, path: Path) -> bool:
        return f" {shlex.join(self.arguments)}\n".encode() in path.read_bytes()


def _write_executable(path: Path, text: str) -> None:
    write_whole(path, text)
    path.chmod(0o755)


def add_shortcut(study: Path) -> Path:
    """Put the study's shortcut on this user's desktop, wherever the system keeps that. Return its path."""
    kinds: dict[str, type[Shortcut]] = {"win32": WindowsLink, "darwin": TerminalScript}
    desktop = user_desktop_path()
    try:
        return kinds.get(sys.platform, DesktopEntry)(study).add_to(desktop)
    except OSError as error:
        raise BadInput(
            f"No shortcut can be written to {desktop}: {error.strerror}.",
            f"Allow writing there and try again, or type `cuelock` in {study}.",
        ) from None
