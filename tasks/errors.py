"""The two ways in which a job ends early that are no fault of the program."""


class BadInput(Exception):
    """A file, setting or argument is wrong. The message names the cause and the remedy."""


class Quit(Exception):
    """A run stops before its end. The message says why."""
