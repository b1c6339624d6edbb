import pytest

from cuelock.data.files import parse_number
from tasks.settings import format_money


@pytest.mark.parametrize(("text", "number"), [(" 2 ", 2), ("−0,25", -0.25), ("1e-3", 0.001), ("+.5", 0.5)])
def test_a_number_is_read_as_people_type_it(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", "n/a", "nan", "-inf", "1e999", "1,000.5", "two"])
def test_anything_else_is_no_number(text):
    assert parse_number(text) is None


def test_the_minus_of_an_amount_comes_before_the_currency():
    assert (format_money(-5, "€"), format_money(1250, "$")) == ("-€0.05", "$12.50")
