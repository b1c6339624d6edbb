"""The steps of `cuelock align`: read a log and a recording, match them, report, and file."""

from collections.abc import Callable
from pathlib import Path

from cuelock.alignment.aligned import with_light
from cuelock.alignment.logs import journal_of, read_log
from cuelock.alignment.marker_sources import align_best
from cuelock.alignment.photodiode import photodiode_channel
from cuelock.alignment.recordings import RECORDING_FILES, read_recording
from cuelock.alignment.screen_delay import with_screen_delay
from cuelock.alignment.summary import summary
from cuelock.config.rig_file import load_rig
from cuelock.data.files import table_text, write_whole
from cuelock.data.folder import DataFolder
from cuelock.data.migration import present_path
from cuelock.errors import BadInput
from hardware.rig import Rig


def align_files(
    log_path: Path,
    recording_path: Path,
    out: Path | None,
    photodiode: str | None,
    *,
    say: Callable[[str], object],
    at_light: bool,
    stream: str | None = None,
    rig: Path | None = None,
) -> str:
    """Return the verdict. `say` gets each line of the summary at once, as filing can take minutes."""
    _require_order(log_path, recording_path)
    if out:
        _require_replaceable(out, log_path, recording_path)
    log = read_log(log_path := present_path(log_path))
    folder = DataFolder.holding(log_path) if log.journal else None
    present = load_rig(rig, needed=False) if folder or rig else Rig(triggers=[])
    recording = read_recording(recording_path)
    for note in recording.notes:
        say(note)
    channel = photodiode_channel(recording, photodiode, needed=at_light)
    aligned = align_best(log, recording, stream)
    if channel:
        aligned = with_light(aligned, channel, at_light=at_light)
    lines: list[str] = []
    if not at_light:
        aligned, lines = with_screen_delay(aligned, present.timing_test, use_present=rig is not None)
    summary_lines, verdict = summary(aligned)
    for line in summary_lines + lines:
        say(line)
    if out:
        try:
            write_whole(out, table_text(*aligned.table()))
        except OSError as error:
            raise BadInput(
                f"{out} cannot be written: {error.strerror}.", "Close it, or name another."
            ) from None
        say(f"Written    {out}")
    if folder and recording.signal:
        # mne-bids takes seconds to import.
        from cuelock.alignment.filing import file_recording

        for line in file_recording(aligned, folder.root, present.eeg, channel):
            say(line)
    elif log.journal:
        say(f"Not filed  {'the recording has no signal' if folder else 'the journal is in no data folder'}")
    elif journal := journal_of(log_path):
        say(f"Not filed  to file the recording, give the journal as the log: {journal}")
    return verdict


def _require_order(log: Path, recording: Path) -> None:
    order = "The log comes first, and then the recording: cuelock align JOURNAL RECORDING"
    if log.suffix.lower() in RECORDING_FILES:
        raise BadInput(f"{log} is a recording.", order)
    if recording.suffix.lower() == ".jsonl":
        raise BadInput(f"{recording} is a journal.", order)


def _require_replaceable(out: Path, *inputs: Path) -> None:
    """A typing error must not destroy a log or a recording, so only an earlier result is replaced."""
    if not out.exists():
        return
    if out.is_file() and not any(path.exists() and out.samefile(path) for path in inputs):
        with out.open("rb") as file:
            heading = file.readline(100_000)
        if not heading or b"matched" in heading.split():
            return
    raise BadInput(f"{out} exists, and is not an earlier result of align.", "Give --out another name.")
