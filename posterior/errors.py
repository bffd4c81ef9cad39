"""The error that a user can act on."""


class InputError(ValueError):
    """Something that the user supplied is wrong. The message says what, and how to mend it."""
