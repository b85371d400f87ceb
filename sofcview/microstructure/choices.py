"""What the user may choose about a predicted volume."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VolumeChoices:
    seed: int = 0
