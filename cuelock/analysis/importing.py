"""What an analysis can use to read another program's table, as `cuelock.importing`."""

from cuelock.data.files import MISSING_WORDS, parse_number, read_table
from cuelock.data.participants import look_alike

__all__ = ["MISSING_WORDS", "look_alike", "parse_number", "read_table"]
