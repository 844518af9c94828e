"""The two ways in which work in `core` ends without a result."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and what to do about it."""


class Stopped(Exception):
    """The caller's cancel callback asked for the work to end."""
