"""A pytest plug-in for `.ci/windows`: which tests are left out under Wine, and which may skip there."""

import re

import pytest

NO_VALIDATOR = "the BIDS validator is not installed under Wine"
# By the start of their names.
LEFT_OUT = {
    "test_a_second_session_moves_everything_into_the_first": NO_VALIDATOR,
    "test_every_format_is_filed_whole_in_a_valid_dataset": NO_VALIDATOR,
    "test_the_folder_is_valid_bids_with_cut_and_resumed": NO_VALIDATOR,
}
# The Linux part of CI runs these. The summary lists each one.
MAY_SKIP = re.compile(r"needs (Xvfb|xdotool|prlimit|a pseudo-terminal|the sample data)|always have a display")


def pytest_report_header():
    return [f"left out: {name}, as {reason}" for name, reason in LEFT_OUT.items()]


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if item.name.startswith(tuple(LEFT_OUT))]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and (item.path.parent.name == "windows" or not MAY_SKIP.search(str(report.longrepr))):
        report.outcome, report.longrepr = "failed", f"This test may not skip under Wine: {report.longrepr}"
    return report
