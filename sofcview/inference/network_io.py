"""What the networks take and give. Training and prediction both follow this file."""

import numpy as np
from scipy import ndimage

# Pore, darker solid and brighter solid. Only the user knows which solid is nickel.
CLASSES = 3
# They also give, for pixel pairs at these lags, the chance that the pair spans each interface.
# Those chances tell how much roughness the phase map has smoothed away.
PAIR_LAGS = (1, 2, 4)
INTERFACES = ((0, 1), (0, 2), (1, 2))
OUTPUTS = CLASSES + len(PAIR_LAGS) * len(INTERFACES)
# Sides must be multiples of this.
STRIDE = 8


def network_input(image: np.ndarray) -> np.ndarray:
    """Two channels that ignore brightness and contrast: the grey, and its rank in the image.

    The rank spreads out two solids of close grey, and tells a cutout about the rest of the image.
    """
    grey = np.subtract(image, image.min(), dtype=np.float64).astype(np.float32)
    grey /= grey.max()
    smooth = ndimage.uniform_filter(grey, 3)
    shares = np.linspace(0.005, 0.995, 100)
    step = max(1, round(np.sqrt(smooth.size / 100_000)))
    levels = np.quantile(smooth[::step, ::step], shares)
    span = max(levels[-1] - levels[0], 1e-6)
    # Tied levels, as in a clipped pore, get their middle rank.
    table_greys = np.linspace(levels[0], levels[0] + span, 1024)
    ranks = sum(np.interp(table_greys + side * span / 512, levels, shares) for side in (-1, 1))
    entries = np.clip((smooth - levels[0]) * (1023 / span) + 0.5, 0, 1023).astype(np.uint16)
    scaled = np.clip((grey - levels[60]) * (4 / span), -6, 6)
    return np.stack(
        [scaled, (2 * (np.asarray(ranks) - 1)).astype(np.float32)[entries]], dtype=np.float32
    )


def true_outputs(classes: np.ndarray) -> np.ndarray:
    """What a perfect network gives for this map, indexed (output, row, column)."""
    rows, columns = classes.shape
    reach = max(PAIR_LAGS)
    is_class = np.equal.outer(np.arange(CLASSES), classes).astype(np.float32)
    padded = np.pad(is_class, ((0, 0), (reach, reach), (reach, reach)), "reflect")
    outputs = list(is_class)
    for lag in PAIR_LAGS:
        starts = [(reach + dy, reach + dx) for dy, dx in ((lag, 0), (-lag, 0), (0, lag), (0, -lag))]
        around = np.mean([padded[:, y : y + rows, x : x + columns] for y, x in starts], axis=0)
        outputs += [is_class[a] * around[b] + is_class[b] * around[a] for a, b in INTERFACES]
    return np.stack(outputs)
