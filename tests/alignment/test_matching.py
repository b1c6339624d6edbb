import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelock.alignment.markers import Markers
from cuelock.alignment.matching import MOST_MARKERS, match
from cuelock.alignment.recordings import read_recording
from cuelock.alignment.wiring_faults import diagnose
from cuelock.errors import BadInput
from tests.alignment.damage import casino, copy, gonogo, matched, recording, score
from tests.conftest import ROOT

REAL = ROOT.parent / "shared" / "data" / "log-and-markers"
seeds = st.integers(0, 10**6)


def pairing(truth, seen, *, marked=False):
    return score(
        matched(truth, seen.markers, seen.breaks_s if marked else ()), np.arange(len(truth)), seen.origin
    )


def joined(*parts):
    return Markers.of(np.concatenate([p.times for p in parts]), np.concatenate([p.codes for p in parts]))


def later(markers, by_s):
    return Markers(markers.times + by_s, markers.codes)


@pytest.mark.skipif(not REAL.exists(), reason="needs the sample data")
@pytest.mark.parametrize("person", [27, 28])
@pytest.mark.parametrize("damaged", ["log", "recording"])
@pytest.mark.parametrize("taken", ["cuts", "holes"])
def test_real_markers_survive_lost_and_extra_markers_and_five_minutes_cut(person, damaged, taken):
    truth = read_recording(REAL / f"sub-{person}_task-casinos_events.tsv").sources[0].markers
    for seed in range(10):
        rng = np.random.default_rng(seed)
        start_s = rng.uniform(truth.times[0], truth.times[-1] - 300)
        damage = {"lost": 0.1, "extra": 0.05, taken: [(start_s, start_s + 300)]}
        log = copy(
            truth, seed, jitter_s=0.002, ppm=rng.uniform(-200, 200), **damage if damaged == "log" else {}
        )
        seen = copy(truth, seed + 99, ppm=0, **damage if damaged == "recording" else {})
        wrong, share = score(matched(later(log.markers, 1e4), seen.markers), log.origin, seen.origin)
        assert wrong == 0
        assert share >= 0.995


@given(seeds, st.sampled_from([casino, gonogo]), st.integers(0, 4), st.booleans())
def test_several_cuts_at_250_hz_pair_nothing_wrongly(seed, task, count, marked):
    truth, rng = task(seed), np.random.default_rng(seed)
    cuts = [(start := 100 + 250 * n + rng.uniform(0, 80), start + rng.uniform(1, 90)) for n in range(count)]
    wrong, share = pairing(
        truth, copy(truth, seed, lost=0.1, extra=0.05, cuts=cuts, rate_hz=250), marked=marked
    )
    assert wrong == 0
    assert share >= 0.99


@pytest.mark.parametrize("left", [12, 16, 30])
def test_a_few_trials_beyond_a_cut_are_still_matched(left):
    truth = gonogo(7)
    cut = (truth.times[-left] - 300.1, truth.times[-left] - 0.1)
    assert pairing(truth, copy(truth, cuts=[cut], rate_hz=250)) == (0, 1)


def test_a_lone_marker_before_a_cut_leaves_the_cut_events_without_a_time():
    truth = later(gonogo(7), 400)
    found = matched(truth, copy(truth, cuts=[(401, truth.times[150] - 0.1)]).markers)
    assert np.flatnonzero(np.isnan(found.times_s)).tolist() == list(range(150))


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(1, 3)), max_size=6), st.integers(-90, 290))
def test_a_marker_is_found_only_if_it_has_the_code_and_is_near(entries, tenth):
    seen = Markers.of([tenths / 10 for tenths, _ in entries], [code for _, code in entries])
    for code in range(5):
        near = any(abs(tenths - tenth) <= 10 and own == code for tenths, own in entries)
        assert (seen.find(np.array([tenth / 10]), np.array([code]), 1.01)[0] >= 0) == near


@given(seeds, st.sampled_from([casino, gonogo]))
def test_a_dozen_markers_are_enough(seed, task):
    truth = task(seed, 1 if task is casino else 3)
    assert pairing(truth, copy(truth, rate_hz=250)) == (0, 1)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "make",
    [
        lambda s: gonogo(s, 60, fixed=True),
        lambda s: casino(s, 60, asleep=range(15, 60)),
        lambda s: casino(s, 60, asleep=range(50)),
    ],
)
def test_a_cut_of_whole_equal_trials_pairs_nothing_wrongly(seed, make):
    truth = make(seed)
    start_s = 40 + 23.3 * seed
    wrong, share = pairing(truth, copy(truth, seed, lost=0.1, cuts=[(start_s, start_s + 35)], rate_hz=250))
    assert wrong == 0
    assert share > 0.4


def test_a_periodic_run_is_matched_only_when_all_of_it_is_there():
    truth = casino(0, 40, asleep=range(40))
    assert pairing(truth, copy(truth, rate_hz=250)) == (0, 1)
    with pytest.raises(BadInput, match="more than one place"):
        matched(truth, copy(truth[11:-10]).markers)


def test_a_run_that_is_in_the_recording_twice_is_refused():
    truth = gonogo(1, 30)
    with pytest.raises(BadInput, match="more than one place"):
        matched(truth, joined(truth, later(truth, 500)))


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        (casino(1), casino(2)),
        (gonogo(1), gonogo(2)),
        (gonogo(1), gonogo(1, person=2)),
        (gonogo(1, fixed=True), gonogo(2, fixed=True)),
        (casino(1, 60, asleep=range(20, 50)), casino(2, 60, asleep=range(10, 55))),
        (casino(1, 2)[:-1], casino(2)),
        (casino(1), casino(2, 2)[:-1]),
        (casino(4, 1), casino(504, 1)),
    ],
    ids=[
        "casino",
        "gonogo",
        "same seed",
        "fixed durations",
        "both asleep",
        "short log",
        "short recording",
        "same pace",
    ],
)
def test_another_participant_is_refused(mine, theirs):
    with pytest.raises(BadInput):
        matched(mine, copy(theirs, rate_hz=250).markers)


@given(seeds, st.sampled_from([casino, gonogo, lambda seed, trials: gonogo(seed, trials + 3, fixed=True)]))
def test_another_participant_is_refused_in_a_short_run(seed, task):
    with pytest.raises(BadInput):
        matched(task(seed, 3), copy(task(seed + 1, 3), rate_hz=250).markers)


def test_the_same_screens_with_other_responses_are_refused():
    screens, rng = gonogo(1, 60)[gonogo(1, 60).codes != 76], np.random.default_rng(0)
    targets = screens.times[screens.codes == 75][::2]
    mine, theirs = (joined(screens, Markers.of(targets + rng.normal(0.5, 0.1, 30), [76] * 30)) for _ in "ab")
    with pytest.raises(BadInput, match="same participant"):
        matched(mine, theirs)


def test_a_run_is_found_among_other_tasks_with_the_same_codes():
    truth = casino(1, 40)
    found = matched(truth, joined(casino(2, 40), later(truth, 600), later(casino(3, 40), 1200)))
    assert found.matched.all()
    assert found.times_s == pytest.approx(truth.times + 600)


def test_lost_markers_are_timed_by_the_fit_and_events_outside_are_not():
    truth = gonogo(3, 60)
    kept = np.r_[22:100, 140:170]
    seen = Markers((truth.times[kept] - truth.times[20] + 0.01) * 1.0001, truth.codes[kept])
    found = matched(truth, seen, end_s=(truth.times[171] - truth.times[20] + 0.02) * 1.0001)
    assert np.flatnonzero(found.matched).tolist() == kept.tolist()
    assert np.flatnonzero(~np.isnan(found.times_s)).tolist() == list(range(20, 172))
    assert found.times_s[20:172] == pytest.approx(
        (truth.times[20:172] - truth.times[20] + 0.01) * 1.0001, abs=1e-4
    )


@pytest.mark.parametrize(("marked", "outside"), [(True, range(100, 130)), (False, range(98, 132))])
def test_a_lost_marker_beside_a_cut_is_timed_only_if_the_cut_is_marked(marked, outside):
    truth = gonogo(4, 60)
    at = truth.times - 0.05
    seen = copy(truth, cuts=[(at[100], at[130])], holes=[(at[98], at[132])])
    found = matched(truth, seen.markers, seen.breaks_s if marked else ())
    assert np.flatnonzero(np.isnan(found.times_s)).tolist() == list(outside)


@pytest.mark.parametrize("trials", [3, 40])
def test_each_segment_of_a_resumed_run_has_its_own_clock(trials):
    first, second = gonogo(5, trials), gonogo(6, trials)
    times, codes = np.r_[first.times, second.times], np.r_[first.codes, second.codes]
    segments = np.repeat([1, 2], [len(first), len(second)])
    both = match(times, codes, segments, recording(joined(first, later(second, 700))))
    assert both.times_s == pytest.approx(np.r_[first.times, second.times + 700])
    alone = match(times, codes, segments, recording(later(second, 900)))
    assert (alone.matched == (segments == 2)).all()
    assert np.isnan(alone.times_s[segments == 1]).all()


@pytest.mark.parametrize("bit", range(8))
@pytest.mark.parametrize("state", ["dead", "stuck"])
@pytest.mark.parametrize("fixed", [False, True])
def test_a_faulty_line_is_named_and_costs_no_marker(bit, state, fixed):
    # Codes that use every line both ways.
    plain = gonogo(bit, 60, fixed=fixed)
    truth = Markers(plain.times, plain.codes * 37 % 251)
    seen = copy(truth, rate_hz=250).markers
    seen = Markers(seen.times, seen.codes & ~(1 << bit) if state == "dead" else seen.codes | 1 << bit)
    found = matched(truth, seen)
    assert found.markers.tolist() == list(range(len(truth)))
    (fault,) = diagnose(truth.codes, found.arrived)
    assert fault.startswith(f"Bit {bit} (value {1 << bit}, pin {bit + 2} of a parallel port) is {state}")


def test_crossed_wires_are_matched_by_timing_alone():
    truth = casino(1, 30)
    reversed_bits = np.array([int(f"{code:08b}"[::-1], 2) for code in truth.codes])
    found = matched(truth, Markers(truth.times + 3, reversed_bits))
    assert found.markers.tolist() == list(range(len(truth)))
    assert "10 as 80 (30×)" in diagnose(truth.codes, found.arrived)[-1]


def test_one_wrong_code_and_one_late_pulse_are_still_paired():
    truth = gonogo(1, 30)
    seen = copy(truth).markers
    seen.codes[40] = 200
    seen.times[50] += 0.03
    assert matched(truth, seen).matched.all()


def test_too_many_markers_are_refused_at_once():
    many = Markers(np.arange(MOST_MARKERS + 1.0), np.ones(MOST_MARKERS + 1, int))
    with pytest.raises(BadInput, match="200,000"):
        matched(many, many)
