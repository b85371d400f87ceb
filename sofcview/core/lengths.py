"""Lengths as users type them and files state them."""

import math
import re
import unicodedata

from sofcview.core.errors import InputError

NM_PER_UNIT = {
    "pm": 1e-3, "å": 0.1, "a": 0.1, "angstrom": 0.1, "ångström": 0.1, "nm": 1.0, "nanom": 1.0,
    "um": 1e3, "μm": 1e3, "μ": 1e3, "micron": 1e3, "microm": 1e3, "\\u00b5m": 1e3,
    "mm": 1e6, "millim": 1e6, "cm": 1e7, "m": 1e9,
}  # fmt: skip
SIZE_RANGE_NM = (1e-3, 1e6)
_LENGTH = re.compile(r"([-+]?(?:\d+|\d*[.,]\d+)(?:[eE][-+]?\d+)?)\.?\s*([^\d\s]*)")


def nm_per_unit(unit: str) -> float | None:
    # Normalising turns the micro sign into the Greek mu, and ㎛ into two letters.
    name = unicodedata.normalize("NFKC", unit).strip().casefold()
    return NM_PER_UNIT.get(re.sub(r"(?<=m)(eter|etre)s?$|(?<=micron)s$|(?<=str[oö]m)s$", "", name))


def check_size_nm(size_nm: float, what: str) -> float:
    if not SIZE_RANGE_NM[0] <= size_nm <= SIZE_RANGE_NM[1]:
        raise InputError(f"The {what} must be between 0.001 nm and 1 mm, not {size_nm:g} nm.")
    return float(size_nm)


def parse_length_nm(text: str, what: str = "length", bare_unit: str = "") -> float:
    """Read '2 µm', '2um' or '0,5 µm'. A number alone is in `bare_unit`, if there is one."""
    match = _LENGTH.fullmatch(unicodedata.normalize("NFKC", text).strip())
    scale = nm_per_unit(match[2].rstrip(".") or bare_unit) if match else None
    if match is None or scale is None:
        examples = "18.4 nm or 0.05 µm" if bare_unit else "2 µm or 500 nm, with its unit"
        raise InputError(f"'{text}' is not a {what}; type it like {examples}.")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", match[1]):
        raise InputError(
            f"'{text}' could mean {match[1].replace(',', '.')} or {match[1].replace(',', '')}; "
            "type one of those."
        )
    return float(match[1].replace(",", ".")) * scale


def parse_size_nm(text: str, what: str = "pixel size") -> float:
    """Read '18.4', '18,4 nm', '0.0184 µm' or '18.4 nm/px'. A bare number is in nm."""
    length = re.sub(r"(?i)(/|per\s)\s*(px|pixel|voxel)\s*$", "", text)
    return check_size_nm(parse_length_nm(length, what, "nm"), what)


def scale_bar_um(width_um: float) -> float:
    """The round length, 1, 2 or 5 times a power of ten, for a picture of this width."""
    longest = width_um / 3.5
    decade = 10.0 ** math.floor(math.log10(longest))
    return max(step * decade for step in (1, 2, 5) if step * decade <= longest * 1.0001)


def format_length(length_um: float) -> str:
    return f"{length_um * 1000:.3g} nm" if length_um < 0.9995 else f"{length_um:.4g} µm"
