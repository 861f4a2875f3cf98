"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the field, the value received and the limit it broke."""
