"""The settings beside the results. Each takes effect at once."""

import math
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, replace
from typing import Any

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QGroupBox, QLineEdit

from sofcview.core.errors import InputError
from sofcview.core.lengths import parse_size_nm
from sofcview.gui import style
from sofcview.gui.topology.choices import TopologyChoices
from sofcview.topology import homcloud_engine
from sofcview.topology.binarise import Binarisation
from sofcview.topology.settings import ENGINES, Preparation, Scales, TopologySettings

# The background slider's steps to a doubling of σ.
_STEPS_PER_OCTAVE = 8
_FIELDS = {
    "feature_size": ("Feature size", "About the stripes' width. The other scales follow it."),
    "characteristic": ("Small below", "The characteristic scale: small arcs die within it."),
    "lifetime_floor": ("Lifetime floor", "Arcs that live no longer than this are only roughness."),
    "sigma": ("Image σ", "The blur of the persistence image, which Study compares."),
    "zeroth_range": ("Zeroth range", "Of the zeroth persistence image, like -12 to 6."),
    "first_range": ("First range", "Of the first persistence image, like -6 to 12."),
    "weight": ("Weight C; p", "Of each pair's weight, arctan(C lifetime^p), like 2; 0.5."),
}
_PAIRS = {"zeroth_range": " to ", "first_range": " to ", "weight": "; "}


@contextmanager
def _silenced(*widgets: QObject) -> Iterator[None]:
    with ExitStack() as stack:
        for widget in widgets:
            stack.enter_context(QSignalBlocker(widget))
        yield


class PreparationBox(QGroupBox):
    def __init__(self, choices: TopologyChoices) -> None:
        super().__init__("Preparation")
        self._choices = choices
        self.denoise = style.slider(
            10, "Blur against noise; specks that are as small go too", 0, 40
        )
        self.background = style.slider(32, "σ of the background that is taken off", 8, 72)
        self.threshold = style.slider(0, "Further right, the dark phase grows", -80, 80)
        self.background_kind = QComboBox()
        self.background_kind.addItems(["Automatic", "By hand", "Keep it"])
        self.binary = QCheckBox("Already binary")
        self.binary.setToolTip("Take a two-level image exactly as it is.")
        self.reset_button = style.tool_button("Defaults", "")
        self._values = [style.label(role="hint") for _ in range(3)]
        self._values[0].setMinimumWidth(62)

        layout = QGridLayout(self)
        rows = {
            "Background": style.row(self.background_kind, self.background),
            "Denoising": style.row(self.denoise),
            "Threshold": style.row(self.threshold),
        }
        for place, (name, row) in enumerate(rows.items()):
            layout.addWidget(style.label(name), place, 0)
            layout.addLayout(row, place, 1)
            layout.addWidget(self._values[place], place, 2)
        layout.setColumnStretch(1, 1)
        layout.addLayout(style.row(self.binary, None, self.reset_button), 3, 0, 1, 3)
        self.background.valueChanged.connect(lambda: self.background_kind.setCurrentIndex(1))
        for slider in (self.denoise, self.background, self.threshold):
            slider.valueChanged.connect(self._read)
        self.background_kind.currentIndexChanged.connect(self._read)
        self.binary.toggled.connect(self._read)
        self.reset_button.clicked.connect(lambda: self._set(Preparation()))
        choices.changed.connect(self._show_choices)
        self._show_choices()

    def show_binarisation(self, binarisation: Binarisation | None) -> None:
        texts = ["", "", ""]
        if binarisation is not None:
            background = "shading" if binarisation.background_px is None else "kept"
            texts = [
                f"σ {binarisation.background_px:.3g} px"
                if binarisation.background_px
                else background,
                f"σ {binarisation.blur_px:.2g} px",
                f"{binarisation.threshold:+.2f}",
            ]
            if binarisation.background_px and self.background_kind.currentIndex() == 0:
                with QSignalBlocker(self.background):
                    self.background.setValue(
                        round(_STEPS_PER_OCTAVE * math.log2(binarisation.background_px))
                    )
        for label, text in zip(self._values, texts, strict=True):
            label.setText(text)

    def _read(self) -> None:
        by_hand_px = round(2 ** (self.background.value() / _STEPS_PER_OCTAVE), 1)
        preparation = Preparation(
            self.binary.isChecked(),
            self.denoise.value() / 10,
            (None, by_hand_px, 0)[self.background_kind.currentIndex()],
            self.threshold.value() / 100,
        )
        self._set(preparation)

    def _set(self, preparation: Preparation) -> None:
        self._choices.set_settings(replace(self._choices.settings, preparation=preparation))

    def _show_choices(self) -> None:
        """Opening a project and undoing change them too."""
        binary, denoise, background_px, threshold = astuple(self._choices.settings.preparation)
        tuners = (self.denoise, self.background, self.background_kind, self.threshold)
        with _silenced(self.binary, *tuners):
            self.binary.setChecked(binary)
            self.denoise.setValue(round(10 * denoise))
            self.threshold.setValue(round(100 * threshold))
            self.background_kind.setCurrentIndex({None: 0, 0: 2}.get(background_px, 1))
            if background_px:
                self.background.setValue(round(_STEPS_PER_OCTAVE * math.log2(background_px)))
        for widget in tuners:
            widget.setEnabled(not binary)


class ScalesBox(QGroupBox):
    rejected = Signal(str)

    def __init__(self, choices: TopologyChoices) -> None:
        super().__init__("Scales")
        self._choices = choices
        self.preset, self.engine = (
            style.described(QComboBox(), "Preset"),
            style.described(QComboBox(), "Engine"),
        )
        self.preset.addItem("Follow the image", "default")
        self.preset.addItem("The paper's, literally", "paper")
        for key, name in ENGINES.items():
            self.engine.addItem(name, key)
        hint = "" if homcloud_engine.is_installed() else f" {homcloud_engine.NOT_INSTALLED}"
        self.engine.setToolTip(f"<p>All give the same pairs.{hint}</p>")
        self.reset_button = style.tool_button("Defaults", "")
        self.fields: dict[str, QLineEdit] = {}
        layout = QGridLayout(self)
        layout.addLayout(style.row(self.preset, self.engine, None, self.reset_button), 0, 0, 1, 4)
        for place, (key, (name, tip)) in enumerate(_FIELDS.items()):
            self.fields[key] = field = style.described(QLineEdit(), name, tip)
            field.setMinimumWidth(50)
            field.editingFinished.connect(lambda key=key: self._read(key))
            column, row = divmod(place, 4)
            layout.addWidget(style.label(name), row + 1, 2 * column)
            layout.addWidget(field, row + 1, 2 * column + 1)
        layout.setColumnStretch(1, 3)
        layout.setColumnStretch(3, 4)
        for key, box in {"preset": self.preset, "engine": self.engine}.items():
            box.currentIndexChanged.connect(lambda _, k=key, b=box: self._set(k, b.currentData()))
        self.reset_button.clicked.connect(self._reset)
        choices.changed.connect(self._show_choices)
        self._show_choices()

    def show_scales(self, scales: Scales) -> None:
        """An empty field shows, in grey, what is used in its place."""
        values = vars(scales) | dict(
            zip(("zeroth_range", "first_range"), scales.ranges, strict=True)
        )
        for key, field in self.fields.items():
            if key in _PAIRS:
                field.setPlaceholderText(_PAIRS[key].join(f"{end:.3g}" for end in values[key]))
            else:
                field.setPlaceholderText(f"{values[key]:.3g} {scales.unit}")

    def _read(self, key: str) -> None:
        field = self.fields[key]
        if field.isModified():
            field.setModified(False)
            try:
                self._set(key, _parse(key, field.text().strip()))
            except InputError as error:
                self._set(key, None)
                self.rejected.emit(str(error))

    def _set(self, key: str, value: Any) -> None:
        self._choices.set_settings(replace(self._choices.settings, **{key: value}))

    def _reset(self) -> None:
        self._choices.set_settings(TopologySettings(self._choices.settings.preparation))

    def _show_choices(self) -> None:
        settings = self._choices.settings
        with _silenced(self.preset, self.engine):
            self.preset.setCurrentIndex(self.preset.findData(settings.preset))
            self.engine.setCurrentIndex(self.engine.findData(settings.engine))
        for key, field in self.fields.items():
            value = getattr(settings, key)
            numbers = () if value is None else value if key in _PAIRS else (value,)
            field.setText(_PAIRS.get(key, "").join(f"{number:g}" for number in numbers))


def _parse(key: str, text: str) -> float | tuple[float, ...] | None:
    if not text:
        return None
    if key not in _PAIRS:
        bare = text.removesuffix("px").strip()
        return 0.0 if re.fullmatch(r"0+([.,]0*)? *(nm)?", bare) else parse_size_nm(bare, "length")
    number = r"([-+]?\d*[.,]?\d+)"
    found = re.fullmatch(
        rf"{number}(?: *to *| *; *|,? +){number} *(?:nm|px)?", text.replace("−", "-")
    )
    if found is None:
        raise InputError(f"'{text}' is not two numbers. {_FIELDS[key][1]}")
    return tuple(float(part.replace(",", ".")) for part in found.groups())
