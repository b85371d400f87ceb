"""What the window asks of the process that draws the 3D view."""

from dataclasses import dataclass

from sofcview.core.phases import LEGEND


@dataclass(frozen=True)
class Camera:
    """It circles the volume's centre, with the imaged face on top, in parallel projection."""

    azimuth_degrees: float = 30.0
    elevation_degrees: float = 25.0
    # The view's shorter side, in lengths of the volume's longest edge.
    span: float = 1.7


@dataclass(frozen=True)
class Appearance:
    colours: tuple[str, str, str] = LEGEND.colours
    shown: tuple[bool, ...] = (False, True, True)
    opacity: float = 1.0
    tpb: bool = False
    # Three slices through `cut_share`, in place of surfaces.
    slices: bool = False
    # An index into (z, y, x), and how much is cut away from the side that faces the viewer.
    cut_axis: int = 0
    cut_share: float = 0.0


@dataclass(frozen=True)
class ViewRequest:
    appearance: Appearance
    camera: Camera
    size_pixels: tuple[int, int]
    # While the user drags, speed matters more than detail.
    moving: bool = False
