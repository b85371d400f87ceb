"""What a file says about its picture."""

import re
from dataclasses import dataclass, fields, replace

from sofcview.core.errors import InputError
from sofcview.core.lengths import SIZE_RANGE_NM

# The makers' names for detectors and their modes, as whole words.
_BACKSCATTER = re.compile(
    r"(?<![a-z])([a-z]*bs[ed]d?|back\W?scatter[a-z]*|bs|[ac]bs|[ae]sb|r?be[icsd]|compo?|labe|vcd|"
    r"gad|icd|md|t1|[lh]a[1-9]\d*)(?![a-z])",
    re.IGNORECASE,
)
_NOT_BACKSCATTER = re.compile(
    r"(?<![a-z])([a-z]*se[di]?|secondary|lei|led|in\W?lens|in\W?beam|etd|e-t|ice|sesi|lfd|lvd|"
    r"lvstd|t[23]|a?stem|(ha|ma|la)?adf|a?bf|df)(?![a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scale:
    x_nm: float
    y_nm: float
    source: str
    z_nm: float | None = None

    @property
    def is_plausible(self) -> bool:
        return all(SIZE_RANGE_NM[0] <= side <= SIZE_RANGE_NM[1] for side in (self.x_nm, self.y_nm))

    @property
    def width_nm(self) -> float:
        # TIFF stores a ratio, so 18.4 comes back as 18.400000003.
        return float(f"{self.x_nm:.7g}")

    def side_nm(self) -> float:
        """The one side of a square pixel or cubic voxel."""
        sides = [side for side in (self.z_nm, self.y_nm, self.x_nm) if side is not None]
        if max(sides) > 1.01 * min(sides):
            listed = " × ".join(f"{side:g}" for side in sides)
            raise InputError(f"its sides are unequal ({listed} nm); resample it to equal ones.")
        return self.width_nm


@dataclass(frozen=True)
class Header:
    """`None` is what the file does not say."""

    scale: Scale | None = None
    # Why there is no `scale`, though the file seems to hold one.
    scale_trouble: str | None = None
    # The rows above the data bar.
    scanned_rows: int | None = None
    kv: float | None = None
    detector: str | None = None
    stage_tilt_degrees: float | None = None
    is_tilt_corrected: bool | None = None

    def completed_by(self, other: "Header | None") -> "Header":
        if other is None:
            return self
        lacking = [each.name for each in fields(self) if getattr(self, each.name) is None]
        return replace(self, **{name: getattr(other, name) for name in lacking})

    @property
    def is_backscatter(self) -> bool | None:
        if _BACKSCATTER.search(self.detector or ""):
            return True
        return False if _NOT_BACKSCATTER.search(self.detector or "") else None
