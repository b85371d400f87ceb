"""A number with its uncertainty, and a caveat that goes with a result."""

from dataclasses import dataclass

# A normal variable stays within this many standard deviations 90 % of the time.
Z_90 = 1.6449


@dataclass(frozen=True)
class Estimate:
    """`low` to `high` is a 90 % interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Notice:
    """Programs and tests go by `name`; people read `message`."""

    name: str
    message: str
