"""The error that means the user has something to correct."""


class BadInput(Exception):
    """A file, setting or argument is wrong. The message names the cause and the remedy."""
