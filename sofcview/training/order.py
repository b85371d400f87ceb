"""What a user asks to have trained. Nothing here needs torch."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from sofcview.core.errors import InputError
from sofcview.training.conditions import Conditions

RECIPES = ("adapt", "scratch", "paper")
PAPER_BACKBONE = "mobilenetv3_small_100.lamb_in1k"


@dataclass(frozen=True)
class Order:
    """`adapt` refines the default model, `scratch` makes one like it, and `paper` the paper's."""

    conditions: Conditions = field(default_factory=Conditions)
    recipe: str = "adapt"
    # Multiplies the numbers of images and steps, and the paper's training time.
    effort: float = 1.0
    # For the recipe `paper`: any of timm's pretrained classifiers.
    backbone: str = PAPER_BACKBONE

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise InputError(f"'{self.recipe}' is not a recipe; use {', '.join(RECIPES)}.")
        if not 0.001 <= self.effort <= 100:
            raise InputError(f"The effort must be between 0.001 and 100, not {self.effort:g}.")
        if self.recipe != "paper" and self.backbone != PAPER_BACKBONE:
            raise InputError("Only the recipe 'paper' has a backbone.")

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Order":
        rest = dict(values)
        return cls(Conditions.of(rest.pop("conditions")), **rest)

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"conditions": self.conditions.as_dict()}

    def scaled(self, count: int, fewest: int = 2) -> int:
        return max(math.ceil(self.effort * count), fewest)
