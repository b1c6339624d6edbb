"""The resting state's tone, through PortAudio and an ALSA device that writes to a file."""

import sys

import numpy as np
import pytest

from tests.lab import PARALLEL, bench, cuelock, write_rig

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs ALSA")

SHORT = [f"--set=timing.{name}=0.8" for name in ("announcement", "eyes_open", "eyes_closed", "ending")]
RUN = ["run", "rest", "--participant=01", *SHORT, "--set=timing.settle=0.1", "--set=timing.goodbye=0.1"]


def speaker(folder):
    """Return the ALSA configuration of a speaker whose sound goes to `folder/sound.raw`."""
    path = folder / "alsa.conf"
    output = f'file "|cat >> {folder}/sound.raw"'
    path.write_text(f"pcm.default {{ type file; slave.pcm {{ type null }} {output}; format raw }}")
    return str(path)


@pytest.mark.bench
def test_the_tone_sounds_before_and_after_closed_eyes(tmp_path, monkeypatch):
    write_rig(tmp_path, PARALLEL)
    monkeypatch.setenv("ALSA_CONFIG_PATH", speaker(tmp_path))
    summary = bench(*RUN, "--unattended", cwd=tmp_path)
    assert summary["exit_status"] == 0 and summary["markers_recorded"] == 8, summary["output"]
    sound = np.fromfile(tmp_path / "sound.raw", "float32")
    sound = sound[sound != 0]
    assert len(sound) / 48_000 == pytest.approx(2 * 0.6, abs=0.01)
    assert np.fft.rfftfreq(len(sound), 1 / 48_000)[np.abs(np.fft.rfft(sound)).argmax()] == pytest.approx(
        660, abs=3
    )


def test_without_a_speaker_a_real_run_does_not_start_and_the_check_fails(tmp_path, monkeypatch):
    write_rig(tmp_path, PARALLEL)
    (tmp_path / "none.conf").write_text("pcm.default { type hw; card 99 }")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "none.conf"))
    done = cuelock(*RUN, cwd=tmp_path)
    assert (
        done.returncode == 1 and "tone = false" in done.stderr and not list(tmp_path.glob("data/**/*.jsonl"))
    )
    assert "FAILED  Sound" in cuelock("check", "rest", cwd=tmp_path).stdout
    assert "Sound" not in cuelock("check", "rest", "--set=tone=false", cwd=tmp_path).stdout
