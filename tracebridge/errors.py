"""Errors that a person can act on."""


class TracebridgeError(Exception):
    """A failure whose message names the cause. The command line prints it without a traceback."""
