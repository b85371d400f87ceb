"""What the user may choose about a predicted volume."""

from dataclasses import dataclass
from enum import Enum

from sofcview.core.errors import InputError

CONTINUED = "The top face is the phase map. What lies beneath is one possibility of many."


class Structure(Enum):
    """The two 3D models."""

    FIELDS = "fields"
    GRAINS = "grains"

    @property
    def title(self) -> str:
        return "random fields" if self is Structure.FIELDS else "sintered grains"


def structure_named(name: "str | Structure | None") -> Structure | None:
    if name is None or name == "auto":
        return None
    try:
        return Structure(name)
    except ValueError:
        raise InputError(f"'{name}' is not a 3D model; use auto, fields or grains.") from None


@dataclass(frozen=True)
class VolumeChoices:
    """`None` leaves it to the image."""

    seed: int = 0
    structure: Structure | None = None
    # The volume's top face is then the first image's phase map.
    continues_image: bool = False
    side_voxels: int | None = None
    voxel_nm: float | None = None
