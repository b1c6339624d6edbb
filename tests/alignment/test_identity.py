import shutil
from datetime import date
from pathlib import Path

import edfio
import mne
import numpy as np
import pytest
import scipy.io

from cuelock.alignment.anonymising import anonymise_folder
from tests.alignment import formats
from tests.alignment.filed import JOURNAL, contents, filed, filed_raw
from tests.alignment.formats import RATE_HZ, command, noise
from tests.alignment.test_reading import SAMPLES, samples

NAME, FOLDER = "Roswitha", r"C:\Users\Quentin\EEG"
SECRETS = (NAME, "Quentin", "MAY-1999", "02.05.1999", "4711081")


def leaks(folder):
    """Search every byte, in the encodings that these formats use."""
    return {
        (path.name, secret)
        for path, content in contents(folder).items()
        for secret in SECRETS
        for encoding in ("utf-8", "utf-16-le", "utf-32-le")
        if secret.encode(encoding) in content
    }


def edf(path, markers, signal):
    file, channel = (edfio.Bdf, edfio.BdfSignal) if path.suffix == ".bdf" else (edfio.Edf, edfio.EdfSignal)
    texts = [(at, str(code)) for at, code in zip(markers.times, markers.codes, strict=True)]
    texts += [(30, f"{NAME} sneezed"), (40, f"BAD_{NAME} moved")]
    file(
        [channel(1e6 * row, RATE_HZ, label=f"C{n}", physical_dimension="uV") for n, row in enumerate(signal)],
        patient=edfio.Patient(code="4711081", sex="F", birthdate=date(1999, 5, 2), name=NAME),
        recording=edfio.Recording(startdate=date(2024, 3, 1), investigator_technician_code="Quentin"),
        annotations=[edfio.EdfAnnotation(at, None, text) for at, text in texts],
    ).write(path)
    return path


def brainvision(path, markers, signal):
    formats.brainvision(path, markers, signal)
    header = path.read_text("utf-8").replace("[Common Infos]", f"; History: {FOLDER}\n[Common Infos]")
    header = header.replace("[Binary Infos]", f"[User Infos]\nProp1=string,Subject,{NAME}\n[Binary Infos]")
    path.write_text(f"{header}\nWorkspace: {FOLDER}\n{NAME}: 4711081\n02.05.1999\n", "utf-8")
    with path.with_suffix(".vmrk").open("a") as file:
        file.write(f"; {FOLDER}\nMk901=Comment,{NAME} sneezed,900,1,0\nMk902=Comment,4711081,901,1,0\n")
        file.write(f"Mk903={NAME},awake,902,1,0\n[Marker User Infos]\nProp1=Mk1,string,By,Quentin\n")
    return path


def eeglab(path, markers, signal):
    """Either one structure beside an .fdt file, or separate variables with the signal among them."""
    formats.exported(path, markers, signal)
    fields = {name: value for name, value in scipy.io.loadmat(path).items() if not name.startswith("__")}
    fields |= {"subject": NAME, "setname": NAME, "filepath": FOLDER, "history": f"pop_loadbv('{FOLDER}')"}
    fields |= {"comments": np.array([NAME, "02.05.1999"]), "etc": {"notes": {"by": "Quentin"}}, "own": NAME}
    fields["chaninfo"] = {"filename": FOLDER, "nosedir": "+X"}
    fields["event"] = np.hstack([fields["event"], fields["event"][:, :1]])
    fields["event"]["type"][0, -1] = np.array([f"{NAME} sneezed"])
    if path.stem == "pair":
        fields["data"].T.astype("<f4").tofile(path.with_suffix(".fdt"))
        fields = {"EEG": fields | {"data": "pair.fdt"}}
    scipy.io.savemat(path, fields, appendmat=False)
    return path


def fif(path, markers, signal):
    raw = mne.io.read_raw(formats.fif(path.with_stem("plain"), markers, signal), verbose="error")
    raw.info["subject_info"] = {"first_name": NAME, "his_id": "4711081"}
    raw.info["experimenter"], raw.info["description"] = "Quentin", FOLDER
    raw.set_annotations(mne.Annotations([30, 40], [0, 1], [f"{NAME} sneezed", f"BAD_{NAME}"]))
    raw.save(path, verbose="error")
    return path


def neuroscan(path, markers, signal):
    content = bytearray(formats.neuroscan(path, markers, signal).read_bytes())
    content[21:28], content[121:129], content[205:212] = b"4711081", NAME.encode(), b"Quentin"
    path.write_bytes(content)
    return path


COPIED = {"a.edf": edf, "a.bdf": edf, "p01.vhdr": brainvision, "one.set": eeglab, "pair.set": eeglab}
NAMED = COPIED | {"a.fif": fif, "a.cnt": neuroscan}


def original(name, seen):
    Path("amp").mkdir(exist_ok=True)
    path = NAMED[name](Path("amp", name), seen, noise(seen))
    assert leaks("amp")
    return path


def file_with_identity(path):
    """Leave the data folder as a plain copy of the recording would."""
    assert command("align", JOURNAL, path) == 0
    for part in path.parent.glob(f"{path.stem}.*"):
        content = part.read_bytes()
        if part.suffix in (".vhdr", ".vmrk"):
            content = content.replace(f"File={path.stem}.".encode(), f"File={filed('eeg').name}.".encode())
        filed(f"eeg{part.suffix}").write_bytes(content)
    assert leaks("data")


def assert_same_recording(path):
    raw, copy = mne.io.read_raw(path, verbose="error"), filed_raw()
    assert np.array_equal(copy.get_data(), raw.get_data())
    assert np.array_equal(copy.annotations.onset, raw.annotations.onset)
    changed = copy.annotations.description != raw.annotations.description
    assert 1 <= changed.sum() <= 3
    assert copy.info["meas_date"] == raw.info["meas_date"]


@pytest.mark.parametrize("name", NAMED)
def test_the_filed_copy_holds_no_identity_and_the_original_is_untouched(name, seen):
    path = original(name, seen)
    before = contents("amp")
    assert command("align", JOURNAL, path) == 0
    assert leaks("data") == set()
    assert contents("amp") == before
    if name in COPIED:
        assert filed(f"eeg{path.suffix}").exists()
        assert_same_recording(path)
    if name in ("a.edf", "a.fif"):
        assert sum(text.lower().startswith("bad") for text in filed_raw().annotations.description) == 1


@pytest.mark.parametrize("name", COPIED)
def test_anonymise_cleans_what_is_filed_once_and_align_still_knows_it(name, seen, capsys):
    path = original(name, seen)
    file_with_identity(path)
    assert command("anonymise") == 0
    assert leaks("data") == set()
    assert_same_recording(path)
    cleaned = contents("data")
    assert command("anonymise", "data") == 0
    assert capsys.readouterr().out.endswith("; 0 changed\n")
    assert command("align", JOURNAL, path) == 0
    assert contents("data") == cleaned


def test_anonymise_goes_on_after_a_damaged_file_and_names_what_may_still_hold_identity(seen, capsys):
    path = original("a.edf", seen)
    file_with_identity(path)
    filed("eeg.edf", run=0).write_bytes(b"damaged")
    shutil.copy(path, "data/sourcedata/own.edf")
    assert command("anonymise") == 2
    said = capsys.readouterr()
    assert filed("eeg.edf", run=0).name in said.err
    assert "own.edf is not changed" in said.out
    assert {name for name, _ in leaks("data")} == {"own.edf"}


def test_a_failure_while_anonymise_writes_leaves_the_recording_whole(seen, monkeypatch, capsys):
    file_with_identity(original("a.edf", seen))
    before = contents("data")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert command("anonymise") == 2
    assert "No space left" in capsys.readouterr().err
    assert contents("data") == before


def test_anonymise_refuses_a_folder_that_is_no_data_folder(tmp_path, capsys):
    assert command("anonymise", tmp_path) == 2
    assert "not a data folder" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@samples
@pytest.mark.parametrize(
    "name",
    [
        "brainvision/test.vhdr",
        "brainvision/test_old_layout_latin1_software_filter.vhdr",
        "asalab/asalab_export_bv.vhdr",
        "edf/test.edf",
        "bdf/test_bdf_stim_channel.bdf",
        "../eeg/eeglab-sample/eeglab_data.set",
    ],
)
def test_real_recordings_keep_their_signal_filters_and_impedances(name, lab):
    path = SAMPLES / name
    filed("eeg").parent.mkdir()
    for part in path.parent.glob(f"{path.stem}.*"):
        shutil.copyfile(part, filed(f"eeg{part.suffix}"))
    assert command("anonymise") == 0
    raw, copy = mne.io.read_raw(path, verbose="error"), filed_raw()
    assert np.array_equal(copy.get_data(), raw.get_data())
    assert np.array_equal(copy.annotations.onset, raw.annotations.onset)
    for fact in ("ch_names", "highpass", "lowpass", "meas_date"):
        assert copy.info[fact] == raw.info[fact]
    assert str(getattr(copy, "impedances", "")) == str(getattr(raw, "impedances", ""))
    assert b"/data/matlab" not in filed(f"eeg{path.suffix}").read_bytes()


@pytest.mark.parametrize("name", formats.WRITERS)
def test_anonymise_finds_nothing_to_change_in_a_newly_filed_recording(name, lab, seen, capsys):
    assert command("align", JOURNAL, formats.WRITERS[name](lab / name, seen, noise(seen))) == 0
    before = contents("data")
    assert command("anonymise", "data") == 0
    assert "Cleaned" not in capsys.readouterr().out
    assert contents("data") == before


@pytest.mark.parametrize("name", ["Jane.cdt", "Jane.dap"])
def test_anonymise_lists_a_curry_recording_that_was_left_in_the_data_folder(name, lab, capsys):
    (lab / "data" / name).write_text("Comments = Jane")
    assert command("anonymise", "data") == 0
    assert f"{name} is not changed, and may hold names" in capsys.readouterr().out


def test_the_analysiss_own_epochs_are_not_taken_for_original_recordings(tmp_path):
    folder = tmp_path / "derivatives/eeg/sub-01"
    folder.mkdir(parents=True)
    (tmp_path / "sourcedata").mkdir()
    for name in ("sub-01_task-casino_desc-erp_epo.fif", "smith_raw.fif"):
        (folder / name).touch()
    (original,) = (line for line in anonymise_folder(tmp_path) if line.startswith("Original"))
    assert "smith_raw.fif" in original
