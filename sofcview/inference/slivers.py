"""Removing the rims and specks that a correction leaves, which would count as interface."""

from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sofcview.core.threads import blocks
from sofcview.inference.network_io import CLASSES
from sofcview.inference.segmentation import likeliest_classes

_THINNEST_PIXELS = 4
_REACH_PIXELS = 3
_DOUBT = 0.05


def remove_new_slivers(chances: np.ndarray, earlier_classes: np.ndarray) -> None:
    """In place: they join the grains around them. What was thin before stays as it is."""
    classes = likeliest_classes(chances)
    is_thick = _is_thick(classes)
    is_new = ~is_thick & (_is_thick(earlier_classes) | (classes != earlier_classes))
    voters = np.pad(np.where(is_thick, classes, CLASSES), _REACH_PIXELS, constant_values=CLASSES)
    around = sliding_window_view(voters, (2 * _REACH_PIXELS + 1,) * 2)
    all_rows, all_columns = np.nonzero(is_new)
    for part in blocks(len(all_rows), 1):
        rows, columns = all_rows[part], all_columns[part]
        near = around[rows, columns].reshape(len(rows), -1)
        votes = np.array([np.count_nonzero(near == each, axis=1) for each in range(CLASSES)])
        # The edge between pore and solid is the surest thing that is known there.
        pore = chances[0, rows, columns]
        odds = votes * (np.array([pore, 1 - pore, 1 - pore]) + _DOUBT)
        odds += _DOUBT * chances[:, rows, columns]
        chances[:, rows, columns] = odds / odds.sum(axis=0)


def _is_thick(classes: np.ndarray) -> np.ndarray:
    """Whether a pixel lies in a square of one class."""
    bits = np.pad(np.uint8(1) << classes, _THINNEST_PIXELS - 1, "edge")
    return _over_squares(np.bitwise_or, _over_squares(np.bitwise_and, bits)) > 0


def _over_squares(combine: np.ufunc, values: np.ndarray) -> np.ndarray:
    for axis in (0, 1):
        shifted = np.moveaxis(sliding_window_view(values, _THINNEST_PIXELS, axis), 2, 0)
        values = reduce(combine, shifted)
    return values
