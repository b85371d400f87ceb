"""Every image of a project with its result, as tables and reports list them."""

import math
import statistics
from collections.abc import Callable
from dataclasses import astuple, dataclass
from enum import Enum

from sofcview.core.estimate import Estimate
from sofcview.projects.result import Pictures, Result


class Status(Enum):
    CURRENT = "current"
    # Its result stands, but the file that it came from cannot be found.
    MISSING = "image missing"
    STALE = "stale"
    FAILED = "failed"
    WAITING = "not analysed"


@dataclass(frozen=True)
class Row:
    """One image, or a sample's images pooled."""

    # The image's or the sample's `id`.
    owner: str
    sample: str
    name: str
    notes: str
    status: Status
    # Why it failed or is stale.
    message: str
    # `None` unless it still holds, so that a stale number cannot be exported.
    result: Result | None
    load_pictures: Callable[[], Pictures]

    def estimate(self, key: str) -> Estimate | None:
        """`key` is a parameter's, or one of `Result.values`."""
        return (self.result.values | self.result.parameters).get(key) if self.result else None


@dataclass(frozen=True)
class SampleRows:
    name: str
    notes: str
    images: list[Row]
    pool: Row | None

    def mean(self, key: str) -> tuple[Estimate, int] | None:
        """Over its different images, and their number.

        The interval has two parts. Student's, from their scatter, is at least what their own
        intervals imply. The errors that they share do not shrink.
        """
        # Only this needs SciPy, which the window opens without.
        from scipy.special import stdtrit

        # A copy of a file counts once.
        by_file = {
            (image.sha256, image.setup): (estimate, row.result.shared_variances.get(key, 1.0))
            for row in self.images
            if row.result and (estimate := row.estimate(key))
            for image in row.result.recipe.images
        }
        found = [estimate for estimate, _ in by_file.values()]
        if len(found) < 2:
            return (found[0], 1) if found else None
        shared = statistics.fmean(share for _, share in by_file.values())
        value, low, high = map(statistics.fmean, zip(*map(astuple, found), strict=True))
        scatter = stdtrit(len(found) - 1, 0.95) * statistics.stdev(each.value for each in found)

        def reach(own: float) -> float:
            shrinking = max(scatter**2, own**2 * (1 - shared)) / len(found)
            return math.sqrt(shrinking + own**2 * shared)

        return Estimate(value, value - reach(value - low), value + reach(high - value)), len(found)


@dataclass(frozen=True)
class Overview:
    name: str
    notes: str
    samples: list[SampleRows]
