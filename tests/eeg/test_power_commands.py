"""Band power from `simulate --eeg` or `align` to the report, and what bad input costs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import pytest

import cuelock
from cuelock.analysis.eeg import power_pipeline
from cuelock.command_result import RESULT_FILE_VARIABLE, read_result
from cuelock.data.journal import read_header
from tasks.gonogo.settings import CONFLICT
from tests.eeg.power_studies import (
    MANUAL,
    QUICK,
    doors_with_band_power,
    gonogo_journals,
    single_trial_correlations,
    with_rhythms,
)
from tests.eeg.studies import SAMPLES, channels_of, doors_at, file, write_recording
from tests.folders import RESULTS, report

# Most tests need neither ICA nor many wavelets, which are most of the time.
FAST = "[ica]\nenabled = false\n[band_power]\nmorlet_step_hz = 6.5\n"
SMALL_CAP = ("Fp1", "Fp2", "Fz", "FC1", "FCz", "FC2", "Cz", "C3", "C4", "P3", "P4", "O1", "O2", "T7", "T8")
PEOPLE = 8


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    """Further processes would spend seconds on imports."""
    monkeypatch.setattr("os.cpu_count", lambda: 1)


@pytest.fixture(scope="module")
def eight_people(tmp_path_factory):
    folder = tmp_path_factory.mktemp("power")
    for seed, journal in enumerate(gonogo_journals(folder / "data", PEOPLE, 12)):
        eeg, events = with_rhythms(journal, seed, rate_hz=125, scalp=SMALL_CAP)
        if seed == 0:
            # Too large for its own epoch, but not for the margin of the epoch before.
            eeg.data[4, round(125 * events[events.trial_type.str.startswith("cue")].onset.iloc[2]) + 20] = 400
        file(journal, channels_of(eeg), 125, events)
    (folder / "analysis.toml").write_text(FAST)
    return folder / "data", cuelock.analyse(folder / "data", settings=folder / "analysis.toml")


@pytest.fixture
def study(eight_people, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(eight_people[0], "data"))


def analysed(settings):
    Path("analysis.toml").write_text(settings)
    return cuelock.analyse("data")


def test_each_trial_has_a_row_and_their_mean_is_the_conditions_value(eight_people):
    results, keys = eight_people[1], ["participant", "band", "region", "window", "condition"]
    trials, conditions = results.band_power_trials, results.band_power.set_index(keys)
    assert len(trials) == PEOPLE * 48 * 18 and trials.included.all()
    assert {*trials[trials.percent_change.isna()][["participant", "trial"]].itertuples(index=False)} == {
        ("01", 3)
    }
    joined = trials.merge(results.gonogo_trials, on=["participant", "task", "trial", "condition"])
    pooled = joined.assign(condition=np.where(joined.condition.isin(CONFLICT), "conflict", "no_conflict"))
    means = (
        pd.concat([joined, pooled]).groupby(keys).percent_change.agg(["mean", "count"]).loc[conditions.index]
    )
    assert conditions.percent_change.to_numpy() == pytest.approx(means["mean"].to_numpy(), abs=0.01)
    assert (conditions.trials == means["count"]).all()


def test_the_planted_theta_follows_the_players_draws_and_their_bias(eight_people):
    results = eight_people[1]
    followed = pd.DataFrame(map(single_trial_correlations, results.runs)).mean()
    assert followed["theta", "late"] > 0.75 and followed[["alpha", "beta"]].abs().max() < 0.25
    theta = results.band_power.query("band == 'theta' and region == 'frontocentral' and window == 'late'")
    wide = theta.pivot(index="participant", columns="condition", values="percent_change")
    difference, ppb = wide.conflict - wide.no_conflict, results.gonogo_measures.set_index("participant").ppb
    name = "band_power/{}/theta/frontocentral/late"
    assert results.effects.set_index("effect").estimate[name.format("conflict")] == pytest.approx(
        difference.mean(), abs=1e-3
    )
    row = results.correlations.set_index("correlation").loc[name.format("ppb")]
    assert row.r == pytest.approx(difference.corr(ppb), abs=1e-4) and row.r < -0.5
    largest = results.clusters.query("band == 'theta' and test == 'ppb'").iloc[0]
    assert largest.mass < 0 and "FCz" in largest.channels and largest.start_s < 0.4 < largest.end_s


def test_a_repeat_processes_only_what_changed_and_other_cluster_settings_need_no_processing(
    study, eight_people, monkeypatch
):
    processed, process = [], power_pipeline.process
    monkeypatch.setattr(
        power_pipeline, "process", lambda job: processed.append(job.journal.name[4:6]) or process(job)
    )
    next(study.glob("derivatives/eeg/sub-02/*.npz")).write_bytes(b"damaged")
    results = analysed(FAST + "[clusters]\nwindow_s = [0.3, 0.5]\npermutations = 100")
    for table in ("band_power", "band_power_trials"):
        pd.testing.assert_frame_equal(results.tables[table], eight_people[1].tables[table])
    assert processed == ["02"] and (results.clusters.permutations == 100).all()
    assert results.clusters.start_s.min() >= 0.3 and results.clusters.end_s.max() <= 0.5


def test_a_bad_recording_region_band_or_window_costs_only_itself(command, study, without_pictures):
    next(study.glob("sub-05/eeg/*.vhdr")).write_text("damaged")
    Path("analysis.toml").write_text(
        FAST
        + "common_baseline = false\nbands.gamma = [30, 60]\nbands.theta = [4, 8]\nwindows.after = [1, 2]\n"
        'regions."<b>" = "Oz"\n[participants."01".ica]\ngonogomonetary.keep = [1]\ngonogo.keep = [1]'
    )
    text = report(command)
    for words in (
        "EEG of 05: It is in no EEG result. The signal is missing",
        "The band gamma is not measured: 30 to 60 Hz",
        "The window after is not measured: 1 to 2 s",
        "The region <b> is not measured: none of Oz",
        "EEG of 01: analysis.toml lists component 1, but ICA was not used",
        "lists components of 01 in gonogo, but no such run has any. Use: gonogomonetary.",
        "Monetary Go/No-Go: band power 7 participants",
        "theta 4–8 Hz",
        "left_posterior (P3, O1)",
        "averaged over that condition's trials",
        "with π (M3) (n = 7)",
        "evidence for an effect",
    ):
        assert words in text
    assert "<b>" not in (RESULTS / "report.html").read_text("utf-8")
    table = pd.read_csv(RESULTS / "band_power.tsv", sep="\t")
    assert (table.percent_change.isna() == (table.region == "<b>")).all()


def test_simulating_with_eeg_gives_one_person_in_both_versions_and_the_papers_figures(command):
    short = [f"--set={change}" for change in ("trials_per_condition=3", *QUICK)]
    assert command("simulate", "gonogo", "-n4", "--eeg", "--seed=1", "--data=data", *short)[0] == 0
    players = [read_header(path)["player"] for path in sorted(Path("data").glob("sourcedata/*/*.jsonl"))]
    assert players[0]["parameters"] == players[1]["parameters"] != players[2]["parameters"]
    assert players[0]["name"] == "M4a" and sum(map(bool, players[0]["eeg"].values())) == 6
    Path("analysis.toml").write_text("[band_power]\nmorlet_step_hz = 2")
    text = report(command)
    assert "ICA was not used: it needs 60 s of usable signal" in text and "Gratton" in text
    assert "Band power 4 participants, simulated" in text and "no difference can be significant" in text
    for name in ("time-frequency-conflict", "bands-conflict", "scalp-conflict", "scalp-ppb", "scalp-pi"):
        picture = (RESULTS / f"figures/gonogomonetary-gonogosocial_{name}.svg").read_text("utf-8")
        assert "Monetary Go/No-Go (n = 4)" in picture and "Social Go/No-Go (n = 4)" in picture


def test_ica_removes_the_blinks_unless_the_lab_keeps_them(command, monkeypatch, without_pictures):
    (journal,) = gonogo_journals(Path("data"), 1, 12)
    eeg, events = with_rhythms(journal, scalp=(*SMALL_CAP, "F7", "F8", "Pz", "P7", "P8"))
    recording = write_recording(".", channels_of(eeg) | {"O1": 0 * eeg.data[0]}, 250, events)
    Path("analysis.toml").write_text(fast := "[band_power]\nmorlet_step_hz = 6.5\n")
    monkeypatch.setenv(RESULT_FILE_VARIABLE, "result")
    status, output = command("align", "--quality", journal, recording)
    assert status == 0 and re.search(r"ICA +\d of 18 components removed", output)
    assert Path(read_result(Path("result"))["picture"]).read_bytes()[1:4] == b"PNG"

    names = {}
    exec(
        re.search(r"```python\n(import mne.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1].replace(
            "ica.plot", "#"
        ),
        names,
    )
    first, quality = names["results"].ica_components, names["results"].eeg_quality.iloc[0]
    blinks = first.loc[first.eye_correlation.idxmax()]
    assert (blinks.label, blinks.removed) == ("eye", 1) and names["ica"].exclude == [
        *first.component[first.removed == 1]
    ]
    assert quality.blink_after_uv < 0.25 * quality.blink_before_uv and len(names["trials"]) == 48

    listed = f'[participants."01".ica.gonogomonetary]\nkeep = [{blinks.component}]\nremove = [17, 18]'
    Path("analysis.toml").write_text(fast + "max_amplitude_uv = 500\n" + listed)
    text = report(command)
    for words in (
        "µV are left at Fz",
        "component 18, but the last is 17",
        "the experimenter chose",
        "as the data's rank",
    ):
        assert words in text
    second = pd.read_csv(RESULTS / "ica_components.tsv", sep="\t")
    assert [*second.removed[[blinks.component, 17]]] == [0, 1]
    assert second.p_eye.to_numpy() == pytest.approx(first.p_eye.to_numpy(), abs=1e-6)


def test_sessions_are_compared_and_a_list_without_a_session_is_for_the_first(command, without_pictures):
    short = [f"--set={change}" for change in ("trials_per_condition=4", *QUICK)]
    for session in (1, 2):
        words = ["gonogo-social", "-n2", "--eeg", "--seed=1", "--data=data", f"--session={session}"]
        assert command("simulate", *words, *short)[0] == 0
    unknown = '[participants."02".sessions."3".ica.gonogosocial]'
    Path("analysis.toml").write_text(FAST + '[participants."02".ica.gonogosocial]\nremove = [3]\n' + unknown)
    text = report(command)
    assert "components of 02 in gonogosocial, session 3, but no such run" in text
    assert (
        "EEG of 02, session 1: analysis.toml lists component 3" in text
        and text.count("lists component 3") == 1
    )
    assert "Social Go/No-Go, session 2: band power" in text
    differences = pd.read_csv(RESULTS / "session_differences.tsv", sep="\t")
    assert differences.measure.str.startswith("band_power/conflict/").sum() == 18


def test_a_labs_own_task_gets_its_band_contrast_from_the_manuals_lines(command):
    short = ["--set=blocks=1", "--set=timing.feedback=1", "--set=timing.iti=0.1", "--set=timing.delay=0.5"]
    assert (
        command("simulate", doors_with_band_power("."), "-n2", "--eeg", "--seed=1", "--data=data", *short)[0]
        == 0
    )
    effects = analysed(FAST).effects.set_index("effect").estimate
    assert (
        effects["band_power/valence/theta/frontocentral/late"]
        > 50
        > abs(effects["band_power/valence/beta/frontocentral/late"])
    )


def test_onnx_runtime_is_told_not_to_report_its_use_before_it_is_loaded():
    script = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY', None)\n"
        "def watch(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        os._exit(7 if os.environ.get('ORT_DISABLE_TELEMETRY') == '1' else 1)\n"
        "sys.addaudithook(watch)\n"
        "from cuelock.analysis.eeg import ica; ica.probabilities(None, None, None)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 7


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs the sample data")
def test_the_eeglab_sample_gives_the_reference_theta_and_ica_removes_its_blinks_but_not_its_p3(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    raw = mne.io.read_raw(SAMPLES / "eeglab-sample/eeglab_data.set", verbose="error")
    onsets_s = (128 * raw.annotations.onset[raw.annotations.description == "square"]).round() / 128
    journal, events = doors_at(Path("data"), onsets_s, doors_with_band_power("."))
    file(journal, dict(zip(raw.ch_names, 1e6 * raw.get_data(), strict=True)), 128, events)
    common = '[band_power]\nmax_amplitude_uv = 900\nmax_step_uv = 900\nregions.fz = "Fz"\n'

    def cleaned():
        epochs = mne.read_epochs(next(Path("data").rglob("*_epo.fif")), verbose="error")
        return epochs.apply_baseline((-0.2, 0), verbose="error")

    table = analysed(common + "ocular_correction = false\n[ica]\nenabled = false").band_power
    theta = table.set_index(["band", "region", "window", "condition"]).loc["theta", "fz", "late", "win"]
    assert (theta.morlet_db, theta.percent_change, theta.trials) == pytest.approx((1.27, 47.8, 80), rel=0.02)
    before, components = cleaned(), analysed(common).ica_components
    after = cleaned()
    assert [*components[components.removed == 1].label] == ["eye"] and len(components) == 29
    blinks = [int((np.abs(each.get_data("Fpz")).max(axis=2) > 100e-6).sum()) for each in (before, after)]
    assert blinks[0] >= 10 and blinks[1] == 0
    p3 = [each.average().crop(0.34, 0.44).get_data(["Pz", "Cz"]).mean(axis=1) for each in (before, after)]
    assert p3[1] == pytest.approx(p3[0], rel=0.1)
