"""A simulated user, who sees the true phases and paints over the largest mistake."""

import numpy as np
from scipy import ndimage

from sofcview.inference.painting import paint
from sofcview.inference.strokes import Stroke

RADIUS_PIXELS, LONGEST_PIXELS = 2.0, 30


def next_stroke(classes, truth):
    """One straight stroke from the middle of the largest wrong patch, kept inside that patch."""
    patches = []
    for true_class in range(3):
        labels, _ = ndimage.label(
            ndimage.binary_opening((truth == true_class) & (classes != truth))
        )
        sizes = np.bincount(labels.ravel())[1:]
        if len(sizes):
            patches.append((sizes.max(), true_class, labels == sizes.argmax() + 1))
    if not patches:
        return None
    _, true_class, patch = max(patches, key=lambda found: found[0])
    depth = ndimage.distance_transform_edt(np.pad(patch, 1))[1:-1, 1:-1]
    middle = np.array(np.unravel_index(depth.argmax(), depth.shape))

    def end(heading):
        steps = middle + np.outer(np.arange(LONGEST_PIXELS // 2 + 1), heading)
        inside = ndimage.map_coordinates(depth, steps.T, order=0) > RADIUS_PIXELS
        return steps[max(np.cumprod(inside).sum() - 1, 0)]

    headings = [np.array([np.sin(a), np.cos(a)]) for a in np.linspace(0, np.pi, 8, endpoint=False)]
    ends = max(
        ((end(h), end(-h)) for h in headings), key=lambda pair: np.hypot(*np.subtract(*pair))
    )
    return Stroke(true_class, tuple((x + 0.5, y + 0.5) for y, x in ends), RADIUS_PIXELS)


def paint_mistakes(section, truth, count):
    """The strokes, and the share of pixels right before any and after each."""
    strokes, classes = [], section.segmentation.classes
    right = [np.mean(classes == truth)]
    while len(strokes) < count and (stroke := next_stroke(classes, truth)):
        strokes.append(stroke)
        classes = paint([section], [strokes])[0].segmentation.classes
        right.append(np.mean(classes == truth))
    return strokes, right
