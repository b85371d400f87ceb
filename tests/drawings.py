"""Two-level pictures with known answers. The drawn phase is black."""

import numpy as np
from PIL import Image

from sofcview import Preparation, TopologySettings
from sofcview.topology.sample_patterns import pattern_image

BINARY = TopologySettings(Preparation(binary=True))


def picture(drawn):
    return np.where(drawn, 0, 255).astype(np.uint8)


def grid(shape, degrees=0):
    """x + iy about the centre, turned."""
    y, x = np.indices(shape)
    return (x - shape[1] / 2 + 0.3 + 1j * (y - shape[0] / 2 + 0.2)) * np.exp(
        1j * np.radians(degrees)
    )


def stripes(width, period, degrees, side=200):
    return grid((side, side), degrees).real % period < width


def zoo(degrees=0):
    """Two rings with holes 30 and 44 wide, a C, a bar and a dot, all 10 thick.

    There are two arcs: the C, and the yard that the shapes stand round.
    """
    z = grid((260, 300), degrees)

    def ring(centre, radius):
        return (abs(z - centre) >= radius) & (abs(z - centre) < radius + 10)

    letter_c = ring(-50 + 45j, 20) & ~((z.real > -50) & (abs(z.imag - 45) < 6))
    bar = (abs(z.real - 50) < 40) & (abs(z.imag - 75) < 5)
    return ring(-55 - 50j, 15) | ring(45 - 45j, 22) | letter_c | bar | (abs(z - 100) < 5)


def write_study(folder, conditions, images=3, side=150):
    """`conditions` maps a name to its width in pixels and its order."""
    for place, (name, (width, order)) in enumerate(conditions.items()):
        (folder / name).mkdir(parents=True)
        for number in range(images):
            pixels = pattern_image(side, width, order, seed=100 * place + number)
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    return folder
