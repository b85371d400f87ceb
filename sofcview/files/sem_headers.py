"""The headers of scanning electron microscopes, from TIFF tags and from text files.

Each reader takes the picture's shape, since an editor may have resized the picture and kept the
header. A field that cannot be read is left out.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import tifffile

from sofcview.core.errors import InputError
from sofcview.core.lengths import nm_per_unit, parse_length_nm
from sofcview.files.header import Header, Scale

Shape = tuple[int, int]
Fields = Mapping[str, Any]
_TESCAN_TAG, _HITACHI_TAG, _PHENOM_TAG, _ATLAS_TAG = 50431, 40092, 34683, 51023
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
# Zeiss states one of its pixel sizes for a picture this wide, whatever the width stored.
_ZEISS_REFERENCE_COLUMNS = 1024
# Hitachi's magnification is that of a print this wide.
_HITACHI_PRINT_NM = 127e6


def header_in_tags(page: tifffile.TiffPage) -> Header | None:
    shape, tags = (page.imagelength, page.imagewidth), page.tags
    if page.is_fei and isinstance(sections := tags.valueof(34682) or tags.valueof(34680), dict):
        return _fei(sections, shape)
    if isinstance(zeiss := tags.valueof(34118), dict):
        return _zeiss(zeiss, shape)
    for code in (_TESCAN_TAG, _HITACHI_TAG, _PHENOM_TAG, _ATLAS_TAG, "ImageDescription"):
        text = tags.valueof(code, "")
        if isinstance(text, bytes):
            text = text.decode("utf-16-le" if code == _HITACHI_TAG else "latin-1", "replace")
        if isinstance(text, str) and (header := header_in_text(text, shape, "tag")):
            return header
    return None


def header_in_text(text: str, shape: Shape, place: str) -> Header | None:
    """`place` says where the text was found. `None` if no microscope wrote it."""
    if "<FeiImage" in text:
        return _phenom(text, shape)
    if "<Fibics" in text:
        return _atlas(text)
    jeol = _fields(r"(?im)^[ \t]*\$+([CS]M_\w+)[ \t=]+(.*)", text)
    # Tescan's text follows binary data, so a key need not begin a line.
    keyed = _fields(r"(?<![A-Za-z\d])([A-Za-z][A-Za-z\d]{0,40})[ \t]*=(.{0,200})", text)
    if jeol:
        return _jeol(jeol, shape, f"JEOL {place}")
    if "[semimagefile]" in text.casefold() or {"instructname", "datasize"} & keyed.keys():
        return _hitachi(keyed, shape, f"Hitachi {place}")
    if "pixelsizex" in keyed:
        return _tescan(keyed, shape, f"Tescan {place}")
    return None


def _fei(sections: Fields, shape: Shape) -> Header:
    def field(section: object, key: str) -> Any:
        entries = sections.get(str(section))
        return entries.get(key) if isinstance(entries, dict) else None

    beam = field("Beam", "Beam") or "EBeam"
    x_nm, y_nm = (_number(field("Scan", key), 1e9) for key in ("PixelWidth", "PixelHeight"))
    name, mode = field("Detectors", "Name"), field("Detectors", "Mode")
    rows, bar_rows = field("Image", "ResolutionY"), _number(field("PrivateFei", "DatabarHeight"))
    header = Header(
        scanned_rows=_whole(rows) or _whole(bar_rows and shape[0] - bar_rows),
        kv=_number(field("Beam", "HV") or field(beam, "HV"), 1e-3),
        detector=" ".join(dict.fromkeys(str(word) for word in (name, mode) if word)) or None,
        stage_tilt_degrees=_number(field("Stage", "StageT"), 180 / math.pi),
        is_tilt_corrected=str(field(beam, "TiltCorrectionIsOn")).casefold() in ("yes", "true"),
    )
    columns = _whole(field("Image", "ResolutionX"))
    return _with_scale(header, x_nm, y_nm, "Thermo Fisher/FEI tag", columns, shape)


def _zeiss(entries: Fields, shape: Shape) -> Header:
    named = {
        str(entry[0]).casefold(): " ".join(map(str, entry[1:]))
        for key, entry in entries.items()
        if key and isinstance(entry, tuple) and entry
    }
    volts = named.get("eht", "")
    header = Header(
        kv=_number(volts, 1e-3 if volts.endswith(" V") else 1),
        detector=named.get("signal a") or named.get("detector"),
        stage_tilt_degrees=_number(named.get("stage at t")),
        is_tilt_corrected=named.get("tilt corrn.") == "True",
    )
    stated = {}
    for name in ("Image Pixel Size", "Pixel Size"):
        if name.casefold() in named:
            stated[name] = _length_nm(text := named[name.casefold()])
            if not stated[name]:
                return replace(header, scale_trouble=f"its Zeiss tag “{name}” reads “{text}”")
    # The unnamed numbers at the start have more digits.
    precise_nm = _number(entries[""][3], 1e9) if len(entries.get("", ())) > 3 else None
    reference_nm = precise_nm or stated.get("Pixel Size")
    scaled_nm = reference_nm and reference_nm * _ZEISS_REFERENCE_COLUMNS / shape[1]
    stored_columns = _whole(named.get("store resolution"))
    if (image_nm := stated.get("Image Pixel Size")) is None:
        source = f"Zeiss tag “Pixel Size”, for {shape[1]} columns"
        return _with_scale(header, scaled_nm, None, source, stored_columns, shape)
    if scaled_nm and math.isclose(scaled_nm, image_nm, rel_tol=1e-3):
        image_nm, stored_columns = scaled_nm, None
    source = "Zeiss tag “Image Pixel Size”"
    return _with_scale(header, image_nm, None, source, stored_columns, shape)


def _tescan(fields: Fields, shape: Shape, source: str) -> Header:
    header = Header(
        scanned_rows=shape[0] - (_whole(fields.get("imagestripsize")) or 0),
        kv=_number(fields.get("hv") or fields.get("acceleratorvoltage"), 1e-3),
        detector=fields.get("detector") or fields.get("detector0"),
        stage_tilt_degrees=_number(fields.get("stagetilt")),
        is_tilt_corrected=bool(_number(fields.get("tiltcorrection"))),
    )
    x_nm, y_nm = (_length_nm(fields.get(f"pixelsize{axis}"), "m") for axis in "xy")
    return _with_scale(header, x_nm, y_nm, source, None, shape)


def _hitachi(fields: Fields, shape: Shape, source: str) -> Header:
    columns, rows = _size(fields.get("datasize"))
    volts = fields.get("acceleratingvoltage", "")
    header = Header(
        scanned_rows=rows,
        kv=_number(volts, 1 if "kv" in volts.casefold() else 1e-3),
        detector=fields.get("signalname"),
        stage_tilt_degrees=_number(fields.get("stagepositiont")),
    )
    if (stated := fields.get("pixelsize")) is not None:
        if not (pixel_nm := _length_nm(stated, "nm")):
            return replace(header, scale_trouble=f"its {source} has “PixelSize={stated}”")
    else:
        magnification = _number(fields.get("magnification"))
        pixel_nm = magnification and _HITACHI_PRINT_NM / magnification / shape[1]
        source += ", from the magnification"
    return _with_scale(header, pixel_nm, None, source, columns, shape)


def _jeol(fields: Fields, shape: Shape, source: str) -> Header:
    columns, rows = _size(fields.get("cm_full_size"))
    header = Header(
        scanned_rows=rows,
        kv=_number(fields.get("cm_accel_volt")),
        detector=fields.get("cm_signal_name") or fields.get("cm_signal"),
    )
    bar_pixels, marker = _number(fields.get("sm_micron_bar")), fields.get("sm_micron_marker")
    if not bar_pixels or not (marker_nm := _length_nm(marker)):
        return replace(header, scale_trouble=f"its {source} has no marker that can be read")
    return _with_scale(header, marker_nm / bar_pixels, None, source, columns, shape)


def _phenom(xml: str, shape: Shape) -> Header:
    header = Header(
        scanned_rows=shape[0] - (_whole(_element(xml, "databarHeight")) or 0),
        detector=_element(xml, "detector"),
    )
    x_nm, y_nm = (_xml_length_nm(xml, name) for name in ("pixelWidth", "pixelHeight"))
    return _with_scale(header, x_nm, y_nm, "Thermo Fisher Phenom tag", None, shape)


def _atlas(xml: str) -> Header:
    # The steps along a row (U) and a column (V), in µm.
    x_nm, y_nm = (
        math.hypot(*(_number(_element(xml, step + axis), 1e3) or 0 for axis in "xy"))
        for step in "UV"
    )
    return _with_scale(Header(detector=_element(xml, "Detector")), x_nm, y_nm, "Zeiss Atlas tag")


def _with_scale(
    header: Header,
    x_nm: float | None,
    y_nm: float | None,
    source: str,
    stated_columns: int | None = None,
    shape: Shape = (0, 0),
) -> Header:
    if stated_columns and stated_columns != shape[1]:
        trouble = (
            f"its header ({source}) is that of a picture {stated_columns} pixels wide, but this "
            f"one has {shape[1]}; it has been resized or cropped"
        )
        return replace(header, scale_trouble=trouble, scanned_rows=None)
    scale = Scale(x_nm or 0, y_nm or x_nm or 0, source)
    return replace(header, scale=scale) if scale.is_plausible else header


def _fields(pattern: str, text: str) -> dict[str, str]:
    lines = "\n".join(text.splitlines())
    pairs = ((key.casefold(), value.strip(' \t\0"')) for key, value in re.findall(pattern, lines))
    return {key: value for key, value in pairs if value}


def _element(xml: str, name: str) -> str | None:
    match = re.search(f"<{name}>([^<]+)<", xml)
    return match and match[1]


def _xml_length_nm(xml: str, name: str) -> float | None:
    match = re.search(f'<{name} unit="([^"]+)">([^<]+)<', xml)
    return match and _number(match[2], nm_per_unit(match[1]) or 0)


def _number(value: object, factor: float = 1) -> float | None:
    """The number that a field begins with."""
    match = _NUMBER.match(str(value).strip())
    number = float(match[0].replace(",", ".")) * factor if match else math.nan
    return number if math.isfinite(number) else None


def _whole(value: object) -> int | None:
    number = _number(value)
    return None if number is None else round(number)


def _size(text: str | None) -> tuple[int | None, int | None]:
    match = re.fullmatch(r"(\d{1,6})\D+(\d{1,6})", text or "")
    return (int(match[1]), int(match[2])) if match else (None, None)


def _length_nm(text: str | None, bare_unit: str = "") -> float | None:
    try:
        # A microscope's comma is a decimal one.
        return parse_length_nm((text or "").replace(",", "."), bare_unit=bare_unit)
    except InputError:
        return None
