"""Every image of a project with its result, as tables and reports list them."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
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

        The interval is Student's from their scatter, and at least what their own intervals imply.
        It leaves out what errors the images share, so the pooled result is the one to publish.
        """
        # Only this needs SciPy, which the window opens without.
        from scipy.special import stdtrit

        # A copy of a file counts once.
        by_file = {
            row.result.recipe.images[0]: row.estimate(key) for row in self.images if row.result
        }
        found = list({(image.sha256, image.setup): e for image, e in by_file.items() if e}.values())
        if len(found) < 2:
            return (found[0], 1) if found else None
        mean = statistics.fmean(each.value for each in found)
        scatter = stdtrit(len(found) - 1, 0.95) * statistics.stdev(each.value for each in found)
        own = statistics.fmean((each.high - each.low) / 2 for each in found)
        reach = float(max(scatter, own)) / math.sqrt(len(found))
        return Estimate(mean, mean - reach, mean + reach), len(found)


@dataclass(frozen=True)
class Overview:
    name: str
    notes: str
    samples: list[SampleRows]
