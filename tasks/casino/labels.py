"""The casino's marker codes and the columns of its table."""

from itertools import product

from tasks.casino.settings import SIDES, SLOTS
from tasks.task import Column, Marker

_RESULTS = ("good", "bad")
_SIDE = {side: f"The {side} casino" for side in SIDES}
_SLOT = {slot: f"The {slot.replace('_', ' ')} machine" for slot in SLOTS}
_RESULT = {result: f"The {result} number of points" for result in _RESULTS}

MARKERS = {
    "doors": Marker(10, "The doors appear"),
    **{f"door/{side}": Marker(code, f"Press: {side} door") for code, side in enumerate(SIDES, 11)},
    "timeout/door": Marker(19, "Too slow at the doors"),
    "machines/first": Marker(20, "The machines appear"),
    **{f"pull1/{slot}": Marker(code, f"First press: {slot}") for code, slot in enumerate(SLOTS, 21)},
    **{
        f"slot1/{result}": Marker(code, f"First points, {result}", cell=True)
        for code, result in enumerate(_RESULTS, 25)
    },
    "timeout/slot1": Marker(29, "Too slow at the first machine"),
    "machines/second": Marker(30, "The three unplayed machines light up"),
    **{f"pull2/{slot}": Marker(code, f"Second press: {slot}") for code, slot in enumerate(SLOTS, 31)},
    **{
        f"slot2/{second}/after_{first}": Marker(code, f"Second points, {second}, after {first}", cell=True)
        for code, (second, first) in enumerate(product(_RESULTS, _RESULTS), 35)
    },
    "timeout/slot2": Marker(39, "Too slow at the second machine"),
    **{
        f"casino/{result}/{kind}": Marker(code, f"The bar: {result}, {kind} from the points", cell=True)
        for code, (result, kind) in enumerate(product(("win", "loss"), ("predictable", "unpredictable")), 41)
    },
}

COLUMNS = {
    "casino": Column("The casino chosen", levels=_SIDE),
    "better_casino": Column("The casino in which 5 points win more often", levels=_SIDE),
    "door_rt": Column("From the doors to the press", "s"),
    "slot1": Column("The first machine played", levels=_SLOT),
    "slot1_rt": Column("From the machines to the first press", "s"),
    "slot1_points": Column("The points shown by the first machine: 0 or 5"),
    "slot1_result": Column("Whether the first points were the good result", levels=_RESULT),
    "slot2": Column("The second machine played", levels=_SLOT),
    "slot2_rt": Column("From the three machines lighting up to the second press", "s"),
    "slot2_points": Column("The points shown by the second machine: 0 or 5"),
    "slot2_result": Column("Whether the second points were the good result", levels=_RESULT),
    "predictable": Column("Whether the points decided the bar", levels={"0": "5 in all", "1": "0 or 10"}),
    "win": Column("The casino's result", levels={"0": "Loss", "1": "Win"}),
}

STATUSES = {
    "door_timeout": "No door was chosen in time",
    "slot_timeout": "No machine was chosen in time",
}
