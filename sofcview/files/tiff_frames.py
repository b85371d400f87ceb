"""The pictures in a TIFF file."""

import math
import os
from collections import Counter
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np
import tifffile

from sofcview.core.errors import InputError
from sofcview.files.frames import Frame, Samples, check_size
from sofcview.files.header import Header
from sofcview.files.sem_headers import header_in_tags
from sofcview.files.tiff import read_header, read_own_facts, require_complete

_MOST_SAMPLES_PER_PIXEL = 8
_READ_AHEAD_BYTES = 1 << 20


def tiff_frames(tiff: tifffile.TiffFile) -> list[Frame]:
    if not tiff.series:
        raise InputError("the file is truncated: it ends before its first image.")
    header, facts = read_header(tiff), read_own_facts(tiff)
    # A microscope's pages are its detectors or repeated scans. Other equal pages are slices.
    is_from_microscope = header_in_tags(tiff.pages.first) is not None
    slices = Counter[tuple]()
    for series in tiff.series:
        check_size(series.keyframe.imagelength, series.keyframe.imagewidth)
        slices[series.keyframe.shape, series.dtype] += _planes(series) // _channels(series)

    frames = []
    for series in tiff.series:
        first = series.keyframe
        is_volume = slices[first.shape, series.dtype] > 1 and not is_from_microscope
        for index, channel in enumerate(_channel_names(tiff, series)):
            own = None
            if is_from_microscope and (page := series.pages[index]) is not None:
                own = header_in_tags(page.aspage())
            # A thumbnail does not share the scan's pixel size.
            shared = header if first.imagewidth == tiff.pages.first.imagewidth else Header()
            known = (own or Header()).completed_by(shared)
            frames.append(
                Frame(
                    (first.imagelength, first.imagewidth),
                    series.dtype.itemsize,
                    partial(_decode, tiff, series, index),
                    replace(known, detector=channel or known.detector),
                    facts,
                    is_volume,
                )
            )
    return frames


def _planes(series: tifffile.TiffPageSeries) -> int:
    planes = series.size // series.keyframe.size
    # Each takes at least a byte.
    if not 0 < planes <= series.keyframe.parent.filehandle.size:
        raise InputError("the file is truncated: its pixel data end early.")
    return planes


def _channels(series: tifffile.TiffPageSeries) -> int:
    return series.shape[series.axes.index("C")] if "C" in series.axes else 1


def _channel_names(tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries) -> list[str | None]:
    """One for each plane."""
    names: list[str | None] = []
    if tiff.ome_metadata is not None and series is tiff.series[0]:
        channels = ElementTree.fromstring(tiff.ome_metadata).findall("{*}Image[1]//{*}Channel")
        names = [channel.get("Name") for channel in channels]
    if len(names) != _channels(series):
        return [None] * _planes(series)
    inner = series.shape[series.axes.find("C") + 1 :] if len(names) > 1 else series.shape
    run = max(1, math.prod(inner) // series.keyframe.size)
    return [names[plane // run % len(names)] for plane in range(_planes(series))]


def _decode(
    tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries, index: int, rows: int | None
) -> Samples:
    page = series.keyframe
    if page.samplesperpixel > _MOST_SAMPLES_PER_PIXEL or page.imagedepth > 1:
        raise InputError("its pixels hold more than a grey or a colour.")
    require_complete(tiff, series)
    values = _plane(tiff, series, index, rows)
    if page.samplesperpixel > 1:
        values = np.moveaxis(values, page.axes.index("S"), -1)
        values = values[..., 0] if page.samplesperpixel == 2 else values
    if values.dtype == bool:
        values = values.view(np.uint8)
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
        # The format asks for 16-bit colours, but some writers store 8-bit ones.
        colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return Samples(values, colours if page.bitspersample > 8 else colours.astype(np.uint8))
    if page.photometric in (tifffile.PHOTOMETRIC.MINISWHITE, tifffile.PHOTOMETRIC.SEPARATED):
        if page.bitspersample == 1:
            return Samples(1 - values)
        return Samples(-values if values.dtype.kind == "f" else ~values)
    return Samples(values)


def _plane(
    tiff: tifffile.TiffFile, series: tifffile.TiffPageSeries, index: int, rows: int | None
) -> np.ndarray:
    page = series.keyframe
    is_partial = index == 0 and rows is not None and rows < page.imagelength and page.ndim == 2
    if series.dataoffset is not None and page.ndim == 2 and (is_partial or index > 0):
        # ImageJ leaves out the later pages' directories in a large stack.
        tiff.filehandle.seek(series.dataoffset + index * page.nbytes)
        count = (rows if is_partial and rows else page.imagelength) * page.imagewidth
        stored = tiff.filehandle.read_array(tiff.byteorder + series.dtype.char, count)
        return stored.reshape(-1, page.imagewidth)
    if is_partial and rows and not page.is_tiled:
        strips = page.segments(maxworkers=1, sort=False, buffersize=_READ_AHEAD_BYTES)
        wanted = range(math.ceil(rows / page.rowsperstrip))
        decoded = (strip for _, (strip, _, _) in zip(wanted, strips, strict=False))
        return np.concatenate([np.asarray(strip)[0, :, :, 0] for strip in decoded])
    return series.asarray(key=index, maxworkers=os.cpu_count())
