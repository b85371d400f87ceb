"""The failures that are not bugs."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names it and the cause."""


class UnsuitableImageError(InputError):
    """A readable image whose numbers would mislead. The user may insist."""


class NoPixelSizeError(InputError):
    """The window asks for it, and shows what it can meanwhile."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause} Type it in Reconstruct, or give --pixel-nm."


class Cancelled(Exception):
    """The user stopped the job."""


def describe_failure(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Cancelled):
        return "Cancelled."
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job."
    return f"Unexpected {type(error).__name__}: {error}"
