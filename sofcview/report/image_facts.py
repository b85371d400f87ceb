"""How an image was calibrated and prepared, in words."""

from sofcview.core.micrograph import Micrograph


def instrument_text(micrograph: Micrograph) -> str:
    """Such as "5 kV, ETD SE". Empty if the file says neither."""
    parts = [f"{micrograph.kv:g} kV" if micrograph.kv else None, micrograph.detector]
    return ", ".join(filter(None, parts))


def preparation_sentences(micrograph: Micrograph) -> list[str]:
    """From the file to the analysed pixels."""
    setup, (rows, columns) = micrograph.setup, micrograph.pixels.shape
    taken = f", taken with {instrument}" if (instrument := instrument_text(micrograph)) else ""
    sentences = [f"The picture has {columns} × {rows} pixels{taken}."]
    if len(micrograph.frames) > 1:
        name, count = micrograph.frames[micrograph.frame - 1], len(micrograph.frames)
        sentences.append(f"It is number {micrograph.frame} (“{name}”) of the file's {count}.")
    if micrograph.pixel_nm is not None:
        source = micrograph.pixel_size_source
        if setup.scale_bar is not None:
            source += f" of {setup.scale_bar[1]:g} nm and {setup.scale_bar[0]:.1f} pixels"
        sentences.append(f"Its pixels are {micrograph.pixel_nm:.5g} nm wide ({source}).")
    if micrograph.stretch != 1:
        cause = "unequal pixel sides"
        if setup.tilt_stretch > 1:
            cause = f"a section at {setup.tilt_degrees:g}° to the beam"
        sentences.append(f"Its height was scaled by {micrograph.stretch:.4g}, for {cause}.")
    left, top, width, height = micrograph.box
    if micrograph.data_bar_rows and top + height <= rows - micrograph.data_bar_rows:
        sentences.append(f"A data bar of {micrograph.data_bar_rows} rows was left out.")
    if setup.crop is not None or setup.polygon is not None:
        shape = "rectangle" if setup.polygon is None else "polygon within a rectangle"
        sentences.append(f"A {shape} of {width} × {height} pixels from ({left}, {top}) was used.")
    if micrograph.excluded is not None:
        causes = {
            "what lies outside the polygon": setup.polygon is not None,
            f"{len(setup.masks)} masked region{'s' * (len(setup.masks) > 1)}": bool(setup.masks),
            "marks drawn on the picture": micrograph.left_out_marks is not None,
        }
        named = "; ".join(cause for cause, applies in causes.items() if applies) or "a given mask"
        sentences.append(f"{100 * micrograph.excluded.mean():.2g} % was left out ({named}).")
    return sentences
