import os
from pathlib import Path

from hypothesis import settings

ROOT = Path(__file__).resolve().parents[1]

# Before anything imports pylsl: keep every packet on this machine.
os.environ["LSLAPICFG"] = str(ROOT / "benchmarks" / "lsl_api.cfg")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# The tests start PsychoPy dozens of times, and compiling it anew each time would take minutes.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
