"""The failures that are not bugs."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names it and the cause."""


class UnsuitableImageError(InputError):
    """A readable image whose numbers would mislead. The user may insist."""


class Cancelled(Exception):
    """The user stopped the job."""
