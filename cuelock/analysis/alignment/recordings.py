"""Reading a recording's markers, and leaving its signal on the disk."""

from pathlib import Path

import numpy as np

from cuelock.analysis.alignment.logs import read_marker_table
from cuelock.analysis.alignment.markers import Markers, Recording, code_of, level_changes
from cuelock.analysis.alignment.wiring import with_responses
from cuelock.errors import BadInput

_TABLES = (".tsv", ".csv", ".txt")
# BrainVision's, EEGLAB's and MNE's words for a place where the signal is not continuous.
_BREAKS = ("new segment", "boundary", "edge boundary", "bad boundary")
_HEADERS = {".vmrk": ".vhdr", ".eeg": ".vhdr", ".fdt": ".set"}


def read_recording(path: Path) -> Recording:
    if not path.exists():
        raise BadInput(f"{path} does not exist. Check the path.")
    header = path.with_suffix(_HEADERS.get(path.suffix.lower(), path.suffix))
    if path.suffix.lower() in _TABLES:
        recording = _read_table(path)
    else:
        recording = _read_signal_file(header if header.exists() else path)
    recording.sources[:] = [source for source in recording.sources if len(source.markers)]
    if not recording.sources:
        raise BadInput(
            f"{path} holds no marker codes. Check that it is the right file, "
            "and that the recorder was saving the triggers."
        )
    return recording


def _is_break(text: str) -> bool:
    return text.lower().startswith(_BREAKS)


def _read_table(path: Path) -> Recording:
    """A table does not say when the signal ends, so the recording counts as over at its last row."""
    rows = [row for row in read_marker_table(path) if row["onset"] is not None]
    onsets_s = np.array([row["onset"] for row in rows])
    markers = Markers.of(onsets_s, (code_of(row["value"]) for row in rows))
    breaks_s = [row["onset"] for row in rows if any(_is_break(str(cell)) for cell in row.values())]
    sources, start_s = with_responses("the table", markers), onsets_s.min(initial=0)
    return Recording(path, sources, onsets_s.max(initial=0), np.sort(breaks_s), start_s)


def _read_signal_file(path: Path) -> Recording:
    # MNE takes a second to import, which a table should not have to wait for.
    from cuelock.analysis.alignment.xdf import read_xdf

    try:
        return read_xdf(path) if path.suffix.lower() in (".xdf", ".xdfz") else _read_with_mne(path)
    # The readers answer a damaged file with errors of every kind.
    except Exception as error:
        raise BadInput(
            f"{path} cannot be read as a recording: {str(error).strip() or type(error).__name__}\n"
            "Give the amplifier's own file (.vhdr, .bdf, .edf, .cnt, .set, .fif or .xdf), "
            "with the files that belong to it in the same folder."
        ) from None


def _read_with_mne(path: Path) -> Recording:
    import mne

    # read_raw would try ANT's reader for a Neuroscan file that fails, and hide the cause.
    reader = mne.io.read_raw_cnt if path.suffix.lower() == ".cnt" else mne.io.read_raw
    raw = reader(path, verbose="error")
    rate_hz, texts = raw.info["sfreq"], [str(text) for text in raw.annotations.description]
    onsets_s = raw.annotations.onset - raw.first_time
    sources = with_responses("its markers", Markers.of(onsets_s, map(code_of, texts)))
    for name, kind in zip(raw.ch_names, raw.get_channel_types(), strict=True):
        if kind == "stim":
            sources += level_changes(raw.get_data([name], verbose="error")[0], rate_hz, name)
    breaks_s = onsets_s[np.array([_is_break(text) for text in texts], bool)]
    end_s = (raw.n_times - 1) / rate_hz
    # Annotations are kept to the microsecond, so one on the last sample may lie just after it.
    return Recording(path, sources, end_s + 1e-6, breaks_s, channels=tuple(raw.ch_names), signal=lambda: raw)
