"""Pictures and files as microscopes write them."""

import io

import numpy as np
import tifffile
from PIL import Image, ImageDraw, ImageFont

CAPTION = "5.00 kV   BSD   WD 8.5 mm   Mag 10.0 kX   12 Mar 2026"


def through_jpeg(pixels, quality):
    Image.fromarray(pixels).save(stored := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(stored))


def with_data_bar(picture, rows, ground=0, rule=False, ticks=False):
    """Below the picture. `ticks` hang from its upper edge, as Hitachi's do."""
    height, width = picture.shape
    ink = 255 if ground < 128 else 0
    image = Image.new("L", (width, height + rows), ground)
    image.paste(Image.fromarray(picture))
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(min(rows // 2, width // 32))
    draw.text((6, height + rows // 3), CAPTION, ink, font)
    if rule:
        draw.line((0, height, width, height), ink)
    for left in range(width // 2, width - 20, width // 40) if ticks else ():
        draw.rectangle((left, height, left + 2, height + rows // 5), ink)
    return np.asarray(image)


def with_scale_bar(picture, ink=255, plate=None, corner=(0.75, 0.92), thickness=5, ends=False):
    image = Image.fromarray(picture.copy()).convert("L" if isinstance(ink, int) else "RGB")
    length, text_rows = image.width // 6, max(12, image.width // 28)
    left, top = round(corner[0] * image.width), round(corner[1] * image.height)
    draw = ImageDraw.Draw(image)
    if plate is not None:
        draw.rectangle((left - 12, top - text_rows - 14, left + length + 12, top + 14), plate)
    draw.rectangle((left, top, left + length, top + thickness - 1), ink)
    for x in (left, left + length - 1) if ends else ():
        draw.rectangle((x, top - 5, x + 1, top + thickness + 4), ink)
    font = ImageFont.load_default(text_rows)
    draw.text((left + length // 2, top - 5), "2 um", ink, font, anchor="ms")
    return np.asarray(image)


def with_caption(picture, ink=255, text=CAPTION, letters=32):
    """A data bar without a background."""
    image = Image.fromarray(picture.copy())
    font = ImageFont.load_default(image.width // letters)
    ImageDraw.Draw(image).text((8, image.height - 10), text, ink, font, anchor="ls")
    return np.asarray(image)


def write_tagged(path, pixels, code, text, **options):
    tag = (code, "B", len(stored := text.encode("latin-1")), stored, True)
    tifffile.imwrite(path, pixels, extratags=[tag], metadata=None, **options)


def write_zeiss(path, pixels, fields, **options):
    text = "".join(
        f"AP_{name.upper().replace(' ', '_')}\r\n{name} = {value}\r\n"
        for name, value in fields.items()
    )
    write_tagged(path, pixels, 34118, text, **options)


def write_fei(path, pixels, scanned_rows, height_m=2e-8, tilt_radians=0, **options):
    text = (
        "[Beam]\r\nHV=5000\r\nBeam=EBeam\r\n[EBeam]\r\nTiltCorrectionIsOn=no\r\n"
        f"[Scan]\r\nPixelWidth=2e-008\r\nPixelHeight={height_m}\r\n"
        f"[Stage]\r\nStageT={tilt_radians}\r\n"
        f"[Image]\r\nResolutionX={pixels.shape[1]}\r\nResolutionY={scanned_rows}\r\n"
        "[Detectors]\r\nName=TLD\r\nMode=BSE\r\n"
    )
    write_tagged(path, pixels, 34682, text, **options)


def sidecars(columns, rows, bar_rows):
    """By the ending of its name, a text file for 20 nm pixels, 15 kV and a backscatter detector."""
    return {
        "jeol.txt": f"$CM_FORMAT JEOL-SEM\n$CM_SIGNAL COMPO\n$CM_ACCEL_VOLT 15.00\n"
        f"$$SM_MICRON_BAR 50\n$$SM_MICRON_MARKER 1µm\n$CM_FULL_SIZE {columns} {rows}\n",
        "hitachi.txt": f"[SemImageFile]\nSampleName=Größe\nDataSize={columns}x{rows}\n"
        "PixelSize=20.0\nSignalName=BSE-COMP\nAcceleratingVoltage=15000 Volt\n",
        "tescan-tif.hdr": f"[MAIN]\nImageStripSize={bar_rows}\nPixelSizeX=20.0e-9\n"
        "PixelSizeY=20.0e-9\n[SEM]\nDetector=LE BSE\nHV=15.000e3\n",
    }
