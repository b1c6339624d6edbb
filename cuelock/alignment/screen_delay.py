"""Moving each screen's onset by the delay that the rig's timing test measured."""

from dataclasses import replace

from cuelock.alignment.aligned import Aligned
from hardware.rig import Rig, TimingTest


def with_screen_delay(
    aligned: Aligned, present: TimingTest | None, *, use_present: bool
) -> tuple[Aligned, list[str]]:
    """Use the test that the rig had during each segment of the run, and return lines to print.

    The `present` rig file's test serves a run without one only if the operator asks for that: this may be
    another PC, or the monitor may be new.
    """
    journal, tests, lines = aligned.log.journal, {}, []
    for number, events in enumerate(journal.segments() if journal else (), 1):
        assert journal
        rig = Rig.model_validate(events[0].get("rig", journal.header["rig"]))
        later = present if present and present.holds_for(rig) else None
        test = rig.current_timing_test or later
        if test is None:
            if rig.timing_test or (present and use_present):
                lines.append("not added: the timing test was made with another screen or trigger output")
        elif test.output and (test.output == "lsl") != aligned.by_lsl:
            lines.append(f"not added: it was measured with {test.output} markers, and these came another way")
        elif not (rig.current_timing_test or use_present):
            lines.append(
                "not added: the run is older than the timing test. If it had the same PC and monitor, "
                "align again with --rig rig.toml"
            )
        else:
            tests[number] = test
            lines.append(f"{test.delay_ms:+g} ms added to each screen's onset, from the rig's timing test")
    return replace(aligned, timing_tests=tests), [f"Delay      {line}" for line in dict.fromkeys(lines)]
