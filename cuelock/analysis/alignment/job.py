"""The whole job, from two paths to what is printed and written."""

from collections.abc import Iterator
from pathlib import Path

from cuelock.analysis.alignment.aligned import Aligned, align, with_light
from cuelock.analysis.alignment.light import photodiode_channel
from cuelock.analysis.alignment.logs import journal_of, read_log
from cuelock.analysis.alignment.recordings import read_recording
from cuelock.analysis.alignment.summary import summary
from cuelock.data.files import table_text, write_whole
from cuelock.data.folder import DataFolder
from cuelock.errors import BadInput

_SIGNALS = (".vhdr", ".vmrk", ".eeg", ".bdf", ".edf", ".cnt", ".set", ".fdt", ".fif", ".xdf", ".xdfz")


def align_files(
    log_path: Path, recording_path: Path, out: Path | None, photodiode: str | None, *, at_light: bool
) -> Iterator[str]:
    """Yield the lines to print as they come, as copying a long recording takes a while."""
    _require_order(log_path, recording_path)
    if out:
        _require_free(out, log_path, recording_path)
    log, recording = read_log(log_path), read_recording(recording_path)
    channel = photodiode_channel(recording, photodiode)
    if at_light and not channel:
        raise BadInput(f"{recording_path} has no channel named like a photodiode. Name it with --photodiode.")
    aligned = align(log, recording)
    if channel:
        aligned = with_light(aligned, channel, at_light=at_light)
    figures, verdict = summary(aligned)
    yield from figures
    if out:
        try:
            write_whole(out, table_text(*aligned.table()))
        except OSError as error:
            raise BadInput(f"{out} cannot be written: {error.strerror}. Close it, or name another.") from None
        yield f"Written    {out}"
    if log.journal:
        yield _file(aligned, channel)
    elif journal := journal_of(log_path):
        yield f"Not filed  to file the recording, give the journal as the log: {journal}"
    yield verdict


def _file(aligned: Aligned, channel: str | None) -> str:
    folder = DataFolder.holding(aligned.log.path)
    if not folder or not aligned.recording.signal:
        return f"Not filed  {'the recording has no signal' if folder else 'the journal is in no data folder'}"
    # mne-bids takes seconds to import.
    from cuelock.analysis.alignment.filing import file_recording

    return f"Filed      {file_recording(aligned, folder.root, channel)}"


def _require_order(log: Path, recording: Path) -> None:
    order = "The log comes first, and then the recording: cuelock align JOURNAL RECORDING"
    if log.suffix.lower() in _SIGNALS:
        raise BadInput(f"{log} is a recording. {order}")
    if recording.suffix.lower() == ".jsonl":
        raise BadInput(f"{recording} is a journal. {order}")


def _require_free(out: Path, *inputs: Path) -> None:
    """A slip of the hand must not cost a log or a recording, so only an earlier result is written over."""
    if not out.exists():
        return
    if out.is_file() and not any(path.exists() and out.samefile(path) for path in inputs):
        with out.open("rb") as file:
            heading = file.readline(100_000)
        if not heading or b"matched" in heading.split():
            return
    raise BadInput(f"{out} exists, and is not an earlier result of align. Give --out another name.")
