import os
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cuelock.running.key_check import KeyCheck
from hardware import x_input
from hardware.keyboard import Device

OPERATOR, TWIN, BOX = Device(9, "Dell"), Device(10, "Dell"), Device(11, "Box")


@pytest.mark.parametrize(
    ("checked", "attached", "numbers"),
    [
        (TWIN, [OPERATOR, TWIN, BOX], {10}),
        (TWIN, [OPERATOR, BOX], None),
        (TWIN, [OPERATOR, BOX, Device(12, "Dell")], {12}),
        (BOX, [Device(9, "Box"), Device(10, "Dell"), Device(11, "Dell")], {9}),
    ],
)
def test_the_checked_keyboard_is_found_again_and_never_mistaken_for_the_operators(checked, attached, numbers):
    check = KeyCheck([OPERATOR, TWIN, BOX], {"f": checked})
    assert check.response_keyboards({"f"}).numbers_among(attached) == numbers


def test_a_check_holds_until_a_keyboard_changes_and_only_for_its_keys(monkeypatch, tmp_path):
    monkeypatch.setattr("cuelock.running.key_check.get_app_dir", lambda _: tmp_path)
    KeyCheck([OPERATOR, BOX], {"1": BOX}).save()
    KeyCheck([BOX, OPERATOR], {"2": BOX}).save()
    last = KeyCheck.last()
    assert last.holds_for({"1", "2"}, [OPERATOR, BOX]) and last.response_keyboards({"1", "2"}).checked == [
        BOX
    ]
    assert not last.holds_for({"1", "3"}, [OPERATOR, BOX]) and not last.response_keyboards({"1", "3"})
    assert not last.holds_for({"1"}, [OPERATOR, BOX, TWIN])
    KeyCheck([OPERATOR], {"2": None}).save()
    assert KeyCheck.last().keyboards == {"2": None} and not KeyCheck.last().response_keyboards({"2"})


@given(
    st.lists(
        st.tuples(st.sampled_from([2, 34, 35]), st.sampled_from([11, 13]), st.integers(0, 3)), max_size=6
    ),
    st.integers(1, 80),
)
def test_x_events_are_read_whole_however_the_connection_splits_them(events, size):
    stream = b"".join(
        struct.pack("=BBHIHHIIHHII", event_type, 131, 0, words, kind, 3, 1000 + n, 40 + n, 7, 0, 0, 0)
        + bytes(4 * words if event_type == 35 else 0)
        for n, (event_type, kind, words) in enumerate(events)
    )
    receiver, sender = os.pipe()
    reader, found = x_input.EventReader(receiver), []
    for start in range(0, len(stream), size):
        os.write(sender, stream[start : start + size])
        found += reader.read()
    os.close(sender)
    os.close(receiver)
    assert found == [(40 + n, 7, 1000 + n) for n, event in enumerate(events) if event[:2] == (35, 13)]
