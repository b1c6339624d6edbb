"""Reading a recording's markers, and leaving its signal on the disk."""

from pathlib import Path

import numpy as np

from cuelock.alignment.logs import read_marker_table
from cuelock.alignment.marker_texts import is_pause
from cuelock.alignment.markers import Markers, Recording, code_of
from cuelock.alignment.wiring_faults import with_joined_bits
from cuelock.errors import BadInput

_TABLES = (".tsv", ".csv", ".txt")
_XDF = (".xdf", ".xdfz")
_HEADERS = {".vmrk": ".vhdr", ".eeg": ".vhdr", ".fdt": ".set"}
RECORDING_FILES = (".vhdr", ".bdf", ".edf", ".cnt", ".cdt", ".dap", ".mff", ".set", ".fif", *_XDF, *_HEADERS)
# Neuroscan and ANT both end their files in .cnt, and only ANT's start like this.
_ANT_STARTS = (b"RIFF", b"RF64")


def read_recording(path: Path) -> Recording:
    if not path.exists():
        raise BadInput(f"{path} does not exist.", "Check the path.")
    # An EGI recording is a folder, and a file dialog can only choose a file inside it.
    if path.absolute().parent.suffix.lower() == ".mff":
        path = path.absolute().parent
    header = path.with_suffix(_HEADERS.get(path.suffix.lower(), path.suffix))
    if path.suffix.lower() in _TABLES:
        recording = _read_table(path)
    else:
        recording = _read_signal_file(header if header.exists() else path)
    recording.sources[:] = [source for source in recording.sources if len(source.markers)]
    if not recording.sources:
        raise BadInput(
            f"{path} holds no marker codes.",
            "Check that it is the right file, and that the recorder was saving the triggers.",
        )
    return recording


def _read_table(path: Path) -> Recording:
    """A table does not say when the signal ends, so the recording counts as over at its last row."""
    rows = [row for row in read_marker_table(path) if row["onset"] is not None]
    onsets_s = np.array([row["onset"] for row in rows])
    markers = Markers.of(onsets_s, (code_of(row["value"]) for row in rows))
    breaks_s = [row["onset"] for row in rows if any(is_pause(str(cell)) for cell in row.values())]
    sources, start_s = with_joined_bits("the table", markers), onsets_s.min(initial=0)
    return Recording(path, sources, onsets_s.max(initial=0), np.sort(breaks_s), start_s)


def _read_signal_file(path: Path) -> Recording:
    try:
        return _read_by_format(path)
    except BadInput:
        raise
    # A damaged file makes the readers raise errors of every kind.
    except Exception as error:
        reason = str(error).strip(" .\n") or type(error).__name__
        raise BadInput(
            f"{path} cannot be read as a recording: {reason}.",
            "Give the amplifier's own file (.vhdr, .bdf, .edf, .cnt, .cdt, .mff, .set, .fif or .xdf), "
            "with the files that belong to it in the same folder.",
        ) from None


def _read_by_format(path: Path) -> Recording:
    """The readers take a second to import, which a table should not have to wait for."""
    if path.suffix.lower() in _XDF:
        from cuelock.alignment.xdf import read_xdf

        return read_xdf(path)
    if path.suffix.lower() == ".cnt":
        with path.open("rb") as file:
            is_ant = file.read(4) in _ANT_STARTS
        if is_ant:
            from cuelock.alignment.ant import read_ant

            return read_ant(path)
    from cuelock.alignment.amplifier_files import read_amplifier_file

    return read_amplifier_file(path)
