"""The thumbnails on the left, grouped by sample."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QKeySequence, QPixmap
from PySide6.QtWidgets import QInputDialog, QListWidget, QListWidgetItem, QStyle

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.threads import parallel_map
from sofcview.files.data_bar import data_bar_rows
from sofcview.files.folders import natural_order
from sofcview.files.images import read_corner
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.pictures import grey_levels
from sofcview.gui.session import Session
from sofcview.projects.library import Entry, Sample

_THUMBNAIL_PIXELS = 56
# A thumbnail shows at most this corner, in which grains can still be seen.
_CORNER_PIXELS = 1024
# Legible in both themes.
_HEADING_COLOUR = "#7d8590"
_DATA = Qt.ItemDataRole.UserRole


class ImageList(QListWidget):
    """The images of one folder start out as one sample."""

    entry_chosen = Signal(object)
    digit_typed = Signal(str)

    def __init__(self, pool: JobPool, session: Session) -> None:
        super().__init__()
        self.session, self._project = session, session.project
        self._icons: dict[Path | Micrograph, QIcon] = {}
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAccessibleName("Images")
        self._pool = pool
        self._items: dict[Entry, QListWidgetItem] = {}
        self._chosen: Entry | None = None
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.itemSelectionChanged.connect(self._announce)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Rename the sample…", self._rename_sample)
        self.addAction("Move to another sample…", self._move_to_sample)
        self.addAction("Make this a sample of its own", self._split_off)
        remove = self.addAction("Remove from the list")
        remove.setShortcut(QKeySequence.StandardKey.Delete)
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        remove.triggered.connect(self.remove_current)
        session.replaced.connect(self._show_project)

    @property
    def current(self) -> Entry | None:
        """The one on show. It stays while more are selected."""
        return self._chosen

    @property
    def selection(self) -> list[Entry]:
        return [item.data(_DATA) for item in self.selectedItems()]

    @property
    def entries(self) -> list[Entry]:
        """In the order shown."""
        return self._project.listed

    def of_sample(self, sample: Sample) -> list[Entry]:
        return self._project.of_sample(sample)

    def add_paths(self, paths: Iterable[Path], **said: Any) -> None:
        """Open image files, with what was `said` of them."""
        found = [self._project.add(path.absolute()) for path in sorted(paths, key=natural_order)]
        for entry in found:
            vars(entry).update(said)
        # A new image changes the numbers of those that it is pooled with.
        has_new = any(entry not in self._items for entry in found)
        self._show_new(found, is_changed=bool(said) or has_new)

    def add_image(self, source: Path | Micrograph, sample_name: str) -> None:
        """One image, in a sample that belongs to no folder."""
        entry = next((entry for entry in self._items if entry.source == source), None)
        if entry is None:
            named = (s for s in self._project.samples if s.folder is None and s.name == sample_name)
            self._project.entries.append(entry := Entry(source, next(named, Sample(sample_name))))
        self._show_new([entry])

    def choose(self, source: Path | Micrograph) -> bool:
        """False if that image is not in the list."""
        entry = next((entry for entry in self._items if entry.source == source), None)
        if entry is not None:
            self._select(entry)
        return entry is not None

    def step(self, offset: int) -> None:
        entries = self.entries
        if self.current is not None:
            place = min(max(entries.index(self.current) + offset, 0), len(entries) - 1)
            self._select(entries[place])

    def remove_current(self) -> None:
        """With the others that are selected."""
        if self.current is None:
            return
        entries, removed = self.entries, {self.current, *self.selection}
        place = entries.index(self.current)
        kept = (e for e in (*entries[place:], *reversed(entries[:place])) if e not in removed)
        following = next(kept, None)
        self._project.entries = [entry for entry in self._project.entries if entry not in removed]
        self.session.note()
        self._fill()
        self._select(following)

    def keyboardSearch(self, text: str) -> None:
        if text.isdigit():
            self.digit_typed.emit(text)
        else:
            super().keyboardSearch(text)

    def _rename_sample(self) -> None:
        if self.current is not None:
            sample = self.current.sample
            name, is_accepted = QInputDialog.getText(
                self, "Rename the sample", "Name", text=sample.name
            )
            if is_accepted and name.strip():
                sample.name = name.strip()
                self._show_new([self.current])

    def _move_to_sample(self) -> None:
        by_name = {sample.name: sample for sample in self._project.samples}
        name, is_accepted = QInputDialog.getItem(
            self, "Move to a sample", "Choose one, or type a new name", [*by_name]
        )
        if is_accepted and name.strip():
            self._move(by_name.get(name), name.strip())

    def _split_off(self) -> None:
        if self.current is not None:
            self._move(None, Path(self.current.name).stem)

    def _move(self, sample: Sample | None, name: str) -> None:
        if self.current is not None:
            sample = sample or Sample(name, brighter=self.current.sample.brighter)
            for entry in {self.current, *self.selection}:
                entry.sample = sample
            self._show_new([self.current], is_changed=True)

    def _show_project(self, changed: list[Entry]) -> None:
        entries = self._project.entries
        stays = self._chosen in entries and (not changed or self._chosen in changed)
        shown = self._chosen if stays else next(iter([*changed, *entries]), None)
        self._fill()
        self._select(shown, is_changed=True)

    def _show_new(self, entries: list[Entry], is_changed: bool = False) -> None:
        self.session.note()
        self._fill()
        if entries:
            self._select(entries[0], is_changed)
            self.setFocus()

    def _fill(self) -> None:
        scrolled = self.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.clear()
            self._items = {}
            for sample in self._project.samples:
                heading = QListWidgetItem(sample.name, self)
                # Arrow keys and clicks pass over it.
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setForeground(QColor(_HEADING_COLOUR))
                heading.setSizeHint(QSize(0, 26))
                font = heading.font()
                font.setBold(True)
                heading.setFont(font)
                for entry in self.of_sample(sample):
                    self._items[entry] = item = QListWidgetItem(
                        self._icons.get(entry.source, QIcon()), entry.name, self
                    )
                    item.setData(_DATA, entry)
                    item.setSizeHint(QSize(0, _THUMBNAIL_PIXELS + 6))
        self.verticalScrollBar().setValue(scrolled)
        self._icons = {
            e.source: self._icons[e.source] for e in self._items if e.source in self._icons
        }
        waiting = [entry for entry in self._items if entry.source not in self._icons]

        def make_thumbnails(job: Job) -> None:
            parallel_map(
                lambda entry: job.deliver(self._set_thumbnail, entry, _thumbnail(entry.source)),
                waiting,
                job.progress,
            )

        if waiting:
            self._pool.submit("thumbnails", "Making thumbnails", make_thumbnails)

    def _set_thumbnail(self, entry: Entry, thumbnail: QImage | None) -> None:
        icon = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
        if thumbnail is not None:
            self._icons[entry.source] = icon = QIcon(QPixmap.fromImage(thumbnail))
            icon.addPixmap(QPixmap.fromImage(thumbnail), QIcon.Mode.Selected)
        if entry in self._items:
            self._items[entry].setIcon(icon)

    def _select(self, entry: Entry | None, is_changed: bool = False) -> None:
        """`is_changed` announces it even if it is on show already."""
        is_news, self._chosen = is_changed or entry is not self._chosen, entry
        if entry is not None:
            alone = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.setCurrentItem(self._items[entry], alone)
        if is_news:
            self.entry_chosen.emit(entry)

    def _announce(self) -> None:
        if (selection := self.selection) and self._chosen not in selection:
            self._chosen = selection[0]
            self.entry_chosen.emit(self._chosen)


def _thumbnail(source: Path | Micrograph) -> QImage | None:
    try:
        pixels = read_corner(source, _CORNER_PIXELS) if isinstance(source, Path) else source.pixels
    except (InputError, MemoryError):
        return None
    pixels = pixels[: len(pixels) - data_bar_rows(pixels)]
    side = min(pixels.shape)
    step = max(1, side // (4 * _THUMBNAIL_PIXELS))
    square = pixels[:side:step, :side:step]
    grey = np.interp(square, grey_levels(square), (0, 255)).astype(np.uint8)
    image = QImage(grey.tobytes(), len(grey), len(grey), len(grey), QImage.Format.Format_Grayscale8)
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaledToWidth(2 * _THUMBNAIL_PIXELS, smooth).copy()
