"""From `simulate --eeg` or `align` to the report, and what bad input costs."""

import json
import re
import shutil
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest

import cuelock
from cuelock.analysis.eeg import erp_pipeline
from cuelock.command_result import RESULT_FILE_VARIABLE, read_result
from cuelock.eeg_simulation import recordings
from tests.eeg.studies import DOORS, channels_of, edit_events, file, journals, planted, write_recording
from tests.folders import RESULTS, contents, report
from tests.lab import ROOT


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    """Further processes would spend seconds on imports."""
    monkeypatch.setattr("os.cpu_count", lambda: 1)


@pytest.fixture
def unsaved_figures(monkeypatch):
    """The figures are still drawn. Saving them is most of a report's time."""
    monkeypatch.setattr("cuelock.analysis.report.page.saved", lambda _: {"svg": b"", "png": b""})


@pytest.fixture(scope="module")
def four_people(tmp_path_factory):
    root = tmp_path_factory.mktemp("eeg") / "data"
    for seed, journal in enumerate(journals(root, 4, 24)):
        eeg, events = planted(journal, seed)
        file(journal, channels_of(eeg), 250, events)
    return root, cuelock.analyse(root)


@pytest.fixture
def study(four_people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(four_people[0], "data"))


def analysed(settings=""):
    Path("analysis.toml").write_text(settings)
    return cuelock.analyse("data")


def test_the_tutorials_task_gets_its_reward_positivity_in_each_session(command):
    for session in ("1", "2"):
        short = ["--set=blocks=1", "--set=timing.feedback=0.7", "--set=timing.iti=0.1", "--session", session]
        assert command("simulate", DOORS, "-n2", "--eeg", "--seed=1", "--data=data", *short)[0] == 0
    Path("analysis.toml").write_text('[participants."01".sessions."2"]\nbad_channels = ["Pz"]')
    text = report(command)
    assert "doors, session 2: EEG 2 participants, simulated" in text and "The EEG was simulated" in text
    assert "Reward positivity was the mean amplitude at FCz from 240 to 340 ms" in text
    tables = {
        name: pd.read_csv(RESULTS / f"{name}.tsv", sep="\t")
        for name in ("eeg_quality", "effects", "session_differences")
    }
    quality = tables["eeg_quality"].set_index(["participant", "session"])
    assert quality.bad_channels.str.contains("flat|noisy").all()
    assert [*quality.index[quality.bad_channels.str.contains("listed")]] == [(1, 2)]
    assert [*tables["effects"].query("effect == 'erp/rewp'").session] == [1, 2]
    assert (tables["session_differences"] == "erp/rewp").any(axis=None)
    assert (RESULTS / "figures/doors_ses-2_erp-rewp.png").exists()
    assert Path("data/derivatives/eeg/sub-02/ses-2/sub-02_ses-2_task-doors_desc-erp_epo.fif").exists()


def test_a_simulated_person_has_the_same_effects_in_each_session_and_others_have_their_own(
    command, monkeypatch
):
    drawn = []
    monkeypatch.setattr(recordings, "add_erps", lambda *arguments: drawn.append(arguments[-1].random()))
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    for session in (1, 2):
        short = ["--set=blocks=1", "--set=trials_per_block=6", f"--session={session}", f"--seed={session}"]
        assert command("simulate", DOORS, "-n2", "--eeg", *short)[0] == 0
    assert drawn[:2] == drawn[2:] and drawn[0] != drawn[1]


def test_the_tables_agree_with_the_saved_epochs_and_averages(four_people):
    root, results = four_people
    stem = root / "derivatives/eeg/sub-02/sub-02_task-casino_desc-erp"
    epochs = mne.read_epochs(f"{stem}_epo.fif", verbose="error")
    amplitudes = results.erp_amplitudes.query("participant == '02' and component == 'rewp'").set_index(
        "condition"
    )
    for condition, chosen in {
        "slots/bad": ["slot1/bad", "slot2/bad"],
        "casino/predictable": "predictable == 1 and value > 40",
    }.items():
        values = 1e6 * epochs[chosen].get_data("FCz")[:, 0, 110:136].mean(axis=1)
        average = mne.read_evokeds(f"{stem}_ave.fif", condition, verbose="error")
        expected = [values.mean(), len(values), values.std(ddof=1) / len(values) ** 0.5]
        assert [*amplitudes.loc[condition, ["amplitude_uv", "trials", "sme_uv"]]] == pytest.approx(
            expected, abs=1e-4
        )
        assert [1e6 * average.get_data("FCz")[0, 110:136].mean(), average.nave] == pytest.approx(
            expected[:2], abs=1e-4
        )
    assert [*epochs.times[[0, 110, 135, -1]]] == pytest.approx([-0.2, 0.24, 0.34, 0.6])
    assert np.abs(epochs.get_data(["M1", "M2"]).sum(axis=1)).max() < 1e-9


def test_the_group_tests_follow_from_the_single_trials(four_people):
    results = four_people[1]
    effects, trials = results.effects.set_index("effect").estimate, results.erp_trials
    cells = trials.pivot_table("amplitude_uv", "participant", ["component", "condition"])
    second = cells.rewp.filter(like="slot2")
    interaction = second.dot([-1, 1, 1, -1])
    assert [*second] == [f"slot2/{a}/after_{b}" for a in ("bad", "good") for b in ("bad", "good")]
    assert effects["erp/rewp/after_good_bad"] == pytest.approx(interaction.mean())
    assert effects["erp/p3/predictability"] == pytest.approx(
        cells.p3.filter(like="casino").dot([-0.5, 0.5] * 2).mean()
    )

    values = results.casino_values.query("model == 'hierarchical'")
    slots = trials[(trials.component == "rewp") & trials.condition.str.startswith("slot")]
    slots = slots.merge(values, on=["participant", "trial"])
    assert (
        slots.error_hierarchical == slots.slot1_error.where(slots.condition < "slot2", slots.slot2_error)
    ).all()
    people = [own for _, own in slots.groupby("participant")]
    slopes = [
        np.polyfit(p.error_hierarchical / p.error_hierarchical.std(ddof=0), p.amplitude_uv, 1)[0]
        for p in people
    ]
    assert effects["erp/slope/slots/hierarchical"] == pytest.approx(np.mean(slopes))

    first = slots[slots.condition < "slot2"]
    halves = first.assign(half=first.groupby(["participant", "condition"]).cumcount() % 2)
    halves = halves.pivot_table("amplitude_uv", "participant", ["condition", "half"])
    r = (halves["slot1/bad"] - halves["slot1/good"]).corr().iloc[0, 1]
    row = results.erp_reliability.set_index("effect").loc["erp/rewp/slot1"]
    assert (row.r_halves, row.reliability) == pytest.approx((r, max(0, 2 * r / (1 + r))))


def test_the_manuals_script_loads_the_epochs_and_joins_the_trials(study):
    names, manual = {}, (ROOT / "docs/eeg.md").read_text("utf-8")
    exec(re.search(r"```python\n(import mne.*?)```", manual, re.DOTALL)[1], names)
    assert names["difference"].get_data("FCz").shape == (1, 201)
    assert len(names["trials"]) == len(names["results"].erp_trials) and "door_rt" in names["trials"]


def test_a_repeat_processes_only_what_changed(study, four_people, monkeypatch):
    processed, process = [], erp_pipeline.process
    monkeypatch.setattr(
        erp_pipeline, "process", lambda job: processed.append(job.journal.name[4:6]) or process(job)
    )
    pd.testing.assert_frame_equal(analysed().erp_trials, four_people[1].erp_trials)
    assert processed == []
    next(study.glob("derivatives/eeg/sub-01/*epo.fif")).unlink()
    table = next(study.glob("sub-02/eeg/*channels.tsv"))
    table.write_bytes(table.read_bytes().replace(b"good", b"bad", 1))
    results = analysed('[participants."04"]\nbad_channels = ["t7", "XY"]\n[participants."4"]')
    assert processed == ["01", "02", "04"]
    assert [*results.eeg_quality.bad_channels.fillna("")] == [
        "",
        "Fp1 (marked bad)",
        "",
        "T7 (listed as bad)",
    ]
    assert 'participants."4"' in results.notes[0] and any(
        "04: analysis.toml lists XY" in note for note in results.notes
    )


def test_bad_recordings_affect_only_themselves_and_are_named_with_a_remedy(command, unsaved_figures):
    spoil = {
        "01": lambda channels: channels,
        "02": lambda channels: {name: row for name, row in channels.items() if name != "FCz"},
        "03": lambda channels: {name: row for name, row in channels.items() if name != "M2"},
        "04": lambda channels: {name: row * 1e6 for name, row in channels.items()},
        "05": lambda channels: channels,
        "06": lambda channels: {name: row * 12 for name, row in channels.items()},
    }
    for journal, change in zip(journals(Path("data"), 7, 10), spoil.values(), strict=False):
        eeg, events = planted(journal)
        file(journal, change(channels_of(eeg)), 250, events)
    next(Path("data").glob("sub-05/eeg/*.vhdr")).write_text("damaged")
    text = report(command)
    for words in (
        "EEG of 02: Reward positivity is not measured: there is no usable channel FCz.",
        'set `online_reference = "FCz"` under [channels]',
        "EEG of 03: It is in no EEG result. The recording lacks a mastoid",
        "so the unit is wrong or the signal is no EEG. Export",
        "EEG of 05: It is in no EEG result. The signal is missing or cannot be read. Align",
        "EEG of 06: It is in no EEG result. 100% of the epochs were rejected",
        "EEG of 07: No recording is aligned",
        "after excluding 1 with over 60% of epochs rejected and 3 whose recording could not be used",
        "Casino 7 participants",
    ):
        assert words in text
    amplitudes = pd.read_csv(RESULTS / "erp_amplitudes.tsv", sep="\t").query(
        "condition == 'slots/good' and included == 1"
    )
    assert [*amplitudes.amplitude_uv.notna()] == [True, True, False, True] and str(Path.cwd()) not in text


def test_events_that_must_not_count_are_left_out_and_counted_once(command):
    (journal,) = journals(Path("data"), 1, 12)
    edit_events(
        journal,
        lambda events: next(e for e in events if "slot1/" in e.get("marker", "")).update(late_frames=1),
    )
    eeg, events = planted(journal, noise=0.3)
    onsets_s = events[events.trial_type.str.match("slot|casino")].onset.to_numpy()
    marks = [("New Segment", onsets_s[4] + 0.3, 0), ("Bad Interval", onsets_s[7], 0.1)]
    file(journal, channels_of(eeg), 250, events, span_s=(0, onsets_s[20] + 0.1), marks=marks)
    file(journal, channels_of(eeg), 250, events, span_s=(onsets_s[15] - 0.5, onsets_s[-3] + 0.7))
    results = analysed()
    counts = results.eeg_quality.loc[0, ["late", "pause", "marked_bad", "not_recorded", "kept"]]
    assert [*counts] == [1, 1, 1, 2, len(onsets_s) - 5]
    assert not results.erp_trials.duplicated(["component", "condition", "trial"]).any()


def test_an_empty_condition_a_short_file_and_a_wrong_window_cost_only_what_needs_them(study):
    table = next(study.glob("sub-03/eeg/*events.tsv"))
    table.write_bytes(table.read_bytes().replace(b"slot2/bad/after_good", b"other"))
    signal = next(study.glob("sub-01/eeg/*.eeg"))
    signal.write_bytes(signal.read_bytes()[: signal.stat().st_size * 4 // 5])
    results = analysed("[erp.components.p3]\nwindow_s = [0.5, 0.7]")
    sizes = results.effects.set_index("effect").n
    assert [*sizes[["erp/rewp/slots", "erp/rewp/after_good", "erp/p3/valence"]]] == [4, 3, 0]
    assert any(
        note.startswith("EEG of 03: No epoch is left for slot2/bad/after_good") for note in results.notes
    )
    assert any("P3 is not measured: 0.5 to 0.7 s" in note for note in results.notes)
    assert any(re.match(r"EEG of 01: \d+ of the events are in no usable", note) for note in results.notes)
    assert analysed("[erp]\nepoch_s = [-0.2, 0.3]").eeg_quality.empty


def test_no_eeg_skips_it_and_touches_no_recording(command, study, unsaved_figures):
    shutil.rmtree(study / "derivatives")
    assert "Reward positivity" not in report(command, "--no-eeg")
    assert not (study / "derivatives/eeg").exists()


def test_results_that_cannot_be_saved_are_still_reported(study):
    shutil.rmtree(study / "derivatives/eeg/sub-01")
    (study / "derivatives/eeg/sub-01").touch()
    before, results = contents(study / "sub-01"), analysed()
    assert results.eeg_quality.included.all() and contents(study / "sub-01") == before
    assert any(note.startswith("EEG of 01: The MNE files cannot be saved") for note in results.notes)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("[erp]\nepoch_s = [-200, 600]", "erp.epoch_s"),
        ("[erp]\nlowpass_hz = 200", "half of rate_hz"),
        ('[channels]\nmastoids = "M1"', "channels.mastoids"),
        ('[participants."01"]\nbad_channel = ["T7"]', "bad_channels"),
        ("[band_power]\nbaseline_s = [-1.5, -0.2]", "baseline_s must lie within epoch_s"),
        ("[band_power.bands]\ntheta = [7, 4]", "band_power.bands.theta"),
        ('[ica]\nremove = ["brain"]', "ica.remove"),
        ('[participants."01".ica.doors]\nkeep = [1]\nremove = [1]', "both keep and remove"),
        ("[clusters]\nwindow_s = [0, 600]", "clusters.window_s"),
    ],
)
def test_a_wrong_setting_is_named(command, setting, words):
    Path("analysis.toml").write_text(setting)
    Path("data").mkdir()
    status, output = command("analyse", "data")
    assert status == 2 and words in output


def test_align_shows_the_quality_and_gives_the_launcher_a_verdict_and_a_picture(command, monkeypatch):
    (journal,) = journals(Path("data"), 1, 24)
    edit = json.loads(journal.read_text("utf-8").partition("\n")[0])
    edit["rig"]["eeg"] |= {"reference": "M1", "ground": "Fz"}
    journal.write_text(json.dumps(edit) + "\n" + journal.read_text("utf-8").partition("\n")[2], "utf-8")
    eeg, events = planted(journal)
    recording = write_recording(".", channels_of(eeg, "M1") | {"O1": 0 * eeg.data[0]}, 250, events)
    monkeypatch.setenv(RESULT_FILE_VARIABLE, "result")
    status, output = command("align", "--quality", journal, recording)
    assert status == 0 and "Bad        O1 (flat), Fz (the ground); interpolated: Fz, O1" in output
    assert all(words in output for words in ("before and after correction", "Rejected", "SME rewp"))
    result = read_result(Path("result"))
    assert "bad channels: O1, Fz" in result["verdict"] and Path(result["picture"]).read_bytes()[1:4] == b"PNG"

    Path("analysis.toml").write_text("[erp]\nrate = 1")
    status, output = command("align", "--quality", journal, recording)
    assert status == 0 and "Filed" in output and "Quality    not checked" in output
