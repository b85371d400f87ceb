"""An image's frame and scale: what the file says, and the means to overrule it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from sofcview.core.errors import InputError
from sofcview.core.image_setup import CALIBRATION_FIELDS
from sofcview.core.lengths import parse_size_nm
from sofcview.core.micrograph import Micrograph
from sofcview.gui import style
from sofcview.gui.calibration_dialogs import ScaleBarDialog, TiltDialog
from sofcview.gui.drawing_canvas import DrawingCanvas
from sofcview.gui.image_list import ImageList
from sofcview.projects.library import Entry

ASK_LINE = "Drag along the scale bar, from end to end."
LENGTHS_IN_PIXELS = "The pixel size is not in the file, so lengths are in pixels. Type it above."
# The bar shows these itself.
SHOWN_NOTICES = ("resolution_tag_ignored", "default_frame")


class PixelSizeField(QLineEdit):
    # In nm, or None for the file's own.
    typed = Signal(object)
    rejected = Signal(str)

    def __init__(self, tip: str) -> None:
        super().__init__(placeholderText="e.g. 25 nm")
        style.described(self, "Pixel size", tip)
        self.setFixedWidth(96)
        self._shown = ""
        self.editingFinished.connect(self._read)

    def show_size(self, pixel_nm: float | None, needed: bool) -> None:
        self._shown = "" if pixel_nm is None else f"{pixel_nm:.5g} nm"
        # A half-typed number survives.
        if not self.isModified() and self.text() != self._shown:
            self.setText(self._shown)
        style.restyle(self, "needed", needed)

    def _read(self) -> None:
        if self.isModified():
            self.setModified(False)
            text = self.text().strip()
            try:
                self.typed.emit(parse_size_nm(text) if text else None)
            except InputError as error:
                self.setText(self._shown)
                self.rejected.emit(str(error))


class CalibrationBar(QWidget):
    """It changes the entries' setups, and then says so."""

    changed = Signal()

    def __init__(self, images: ImageList, canvas: DrawingCanvas) -> None:
        super().__init__()
        self._images, self._canvas = images, canvas
        self._entry: Entry | None = None
        self._micrograph: Micrograph | None = None
        self._frame_names: tuple[str, ...] = ()
        self.frames = style.described(QComboBox(), "Frame", "The file's frames and detectors.")
        self.frames.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.frames.setMaximumWidth(220)
        self.pixel_size = PixelSizeField("Its width. Clear it to go back to the file's.")
        self.measure_button = style.tool_button("Scale bar", f"{ASK_LINE} Then type its length.")
        self.measure_button.setCheckable(True)
        self.tilt_button = style.tool_button("Tilt…", "For a FIB section, or unequal pixel sides.")
        self.share_button = style.tool_button("", "Give them this pixel size and tilt too.")
        self.source = style.label(role="hint")
        self.source.setMinimumWidth(40)
        tools = (self.measure_button, self.tilt_button, self.share_button)
        self.row = style.row(self.frames, "Pixel size", self.pixel_size, *tools, self.source, None)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self.row)

        self.frames.activated.connect(lambda index: self._apply(frame=index + 1))
        self.pixel_size.typed.connect(lambda nm: self._apply(pixel_nm=nm, scale_bar=None))
        self.measure_button.toggled.connect(self._draw)
        self.tilt_button.clicked.connect(self._ask_tilt)
        self.share_button.clicked.connect(lambda: self.share(self._entry, self._others()))
        canvas.measured.connect(self._ask_length)
        images.itemSelectionChanged.connect(self._draw)
        images.digit_typed.connect(self._begin_pixel_size)
        self.pixel_size.returnPressed.connect(images.setFocus)

    def show_entry(self, entry: Entry, micrograph: Micrograph | None) -> None:
        if entry is not self._entry:
            self._frame_names = ()
            self.pixel_size.setModified(False)
            self.measure_button.setChecked(False)
        self._entry, self._micrograph = entry, micrograph
        if micrograph is not None and micrograph.frames != self._frame_names:
            # They stay while a frame loads, or if it cannot be read.
            self._frame_names = micrograph.frames
            self.frames.clear()
            self.frames.addItems(micrograph.frames)
        self._draw()

    def _draw(self) -> None:
        entry, micrograph = self._entry, self._micrograph
        self._canvas.is_measuring = self.measure_button.isChecked()
        self._canvas.viewport().update()
        if entry is None:
            return
        self.frames.setVisible(len(self._frame_names) > 1)
        for widget in (self.pixel_size, self.measure_button, self.tilt_button):
            widget.setEnabled(micrograph is not None)
        pixel_nm = entry.setup.stated_pixel_nm or (micrograph.pixel_nm if micrograph else None)
        self.pixel_size.show_size(pixel_nm, micrograph is not None and pixel_nm is None)
        tilt = entry.setup.tilt_degrees
        self.tilt_button.setText("Tilt…" if tilt is None else f"Tilt {tilt:g}°…")
        others, own = self._others(), _calibration(entry)
        is_selection = len(self._images.selection) > 1
        self.share_button.setText(
            f"Use for the {len(others) + 1} selected" if is_selection else "Use for the sample"
        )
        self.share_button.setVisible(
            any(value is not None for value in own.values())
            and any(_calibration(other) != own for other in others)
        )
        self._draw_source(micrograph)

    def _draw_source(self, micrograph: Micrograph | None) -> None:
        text, notes = "", []
        if micrograph is not None:
            self.frames.setCurrentIndex(micrograph.frame - 1)
            text = micrograph.pixel_size_source
            if micrograph.stretch != 1:
                text += f"; height × {micrograph.stretch:.3g}"
            notes = [each for each in micrograph.notices if each.name in SHOWN_NOTICES]
            if any(each.name == "resolution_tag_ignored" for each in notes):
                text += ", not its TIFF resolution"
        self.source.setText(ASK_LINE if self._canvas.is_measuring else text)
        style.restyle(self.source, "role", "prompt" if self._canvas.is_measuring else "hint")
        tip = "\n".join(each.message for each in notes)
        self.source.setToolTip(Qt.convertFromPlainText(tip) if tip else "")

    def _others(self) -> list[Entry]:
        assert self._entry is not None
        selection = self._images.selection
        entries = selection if len(selection) > 1 else self._images.of_sample(self._entry.sample)
        return [entry for entry in entries if entry is not self._entry]

    def _apply(self, **changes: Any) -> None:
        assert self._entry is not None
        self._entry.setup = replace(self._entry.setup, **changes)
        self.changed.emit()

    def share(self, giver: Entry | None, takers: list[Entry]) -> None:
        assert giver is not None
        for taker in takers:
            taker.setup = replace(taker.setup, **_calibration(giver))
        self.changed.emit()

    def _begin_pixel_size(self, digit: str) -> None:
        """The field asks to be filled while the list has the keyboard."""
        if self.pixel_size.isVisible() and self.pixel_size.property("needed"):
            self.pixel_size.setFocus()
            self.pixel_size.insert(digit)

    def _ask_length(self, length_pixels: float) -> None:
        self.measure_button.setChecked(False)
        ScaleBarDialog(self, length_pixels, self._apply).open()

    def _ask_tilt(self) -> None:
        assert self._entry is not None
        TiltDialog(self, self._entry.setup, self._apply).open()


def _calibration(entry: Entry) -> dict[str, Any]:
    return {name: getattr(entry.setup, name) for name in CALIBRATION_FIELDS}
