"""The two ways in which a request can fail without a bug."""


class InputError(ValueError):
    """Something that the user wrote cannot be used. The message names the cause and the place."""


class OutOfReachError(Exception):
    """The request is sound, but the engine cannot carry it out. The message says why, in one line."""
