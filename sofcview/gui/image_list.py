"""The thumbnails on the left, grouped by sample."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QKeySequence, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle

from sofcview.core.errors import InputError
from sofcview.core.micrograph import Micrograph
from sofcview.core.threads import parallel_map
from sofcview.files.data_bar import data_bar_rows
from sofcview.files.folders import images_in, natural_order
from sofcview.files.images import read_corner
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.library import Entry, Sample
from sofcview.gui.pictures import grey_levels
from sofcview.gui.style import INK

_THUMBNAIL_PIXELS = 56
# A thumbnail shows at most this corner, in which grains can still be seen.
_CORNER_PIXELS = 1024
_DATA = Qt.ItemDataRole.UserRole


class ImageList(QListWidget):
    """The images of one folder start out as one sample."""

    entry_chosen = Signal(object)

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setIconSize(QSize(_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAccessibleName("Images")
        self._pool = pool
        self._items: dict[Entry, QListWidgetItem] = {}
        self._headings: dict[Sample, QListWidgetItem] = {}
        self._without_thumbnail: list[Entry] = []
        self._chosen: Entry | None = None
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.itemSelectionChanged.connect(self._announce)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Make this a sample of its own").triggered.connect(self._split_off)
        remove = self.addAction("Remove from the list")
        remove.setShortcut(QKeySequence.StandardKey.Delete)
        remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        remove.triggered.connect(self.remove_current)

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
        samples = list(self._headings)
        return sorted(self._items, key=lambda entry: samples.index(entry.sample))

    def of_sample(self, sample: Sample) -> list[Entry]:
        return [entry for entry in self._items if entry.sample is sample]

    def add_paths(self, paths: Iterable[Path]) -> int:
        """Open files, and the images in folders. Returns how many there were."""
        known = {entry.source: entry for entry in self._items}
        found = []
        for path in sorted(_image_files(paths), key=natural_order):
            if path not in known:
                sample = next((s for s in self._headings if s.folder == path.parent), None)
                known[path] = Entry(path, sample or Sample(path.parent.name, path.parent))
                self._add(known[path])
            found.append(known[path])
        self._show_new(found)
        return len(found)

    def add_image(self, source: Path | Micrograph, sample_name: str) -> None:
        """One image, in a sample that belongs to no folder."""
        entry = next((entry for entry in self._items if entry.source == source), None)
        if entry is None:
            named = (s for s in self._headings if s.folder is None and s.name == sample_name)
            entry = Entry(source, next(named, Sample(sample_name)))
            self._add(entry)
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
        for entry in removed:
            self._take(entry)
        self._select(next(kept, None))

    def _split_off(self) -> None:
        entry = self.current
        if entry is not None:
            self._take(entry)
            entry.sample = Sample(Path(entry.name).stem)
            self._add(entry)
            self._chosen = None
            self._show_new([entry])

    def _add(self, entry: Entry) -> None:
        if entry.sample not in self._headings:
            self._headings[entry.sample] = heading = QListWidgetItem(entry.sample.name, self)
            # Arrow keys and clicks pass over it.
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            heading.setForeground(QColor(INK))
            heading.setSizeHint(QSize(0, 26))
            font = heading.font()
            font.setBold(True)
            heading.setFont(font)
        place = self.row(self._headings[entry.sample]) + len(self.of_sample(entry.sample)) + 1
        self._items[entry] = item = QListWidgetItem(entry.name)
        item.setData(_DATA, entry)
        item.setSizeHint(QSize(0, _THUMBNAIL_PIXELS + 6))
        self.insertItem(place, item)
        self._without_thumbnail.append(entry)

    def _take(self, entry: Entry) -> None:
        with QSignalBlocker(self):
            self.takeItem(self.row(self._items.pop(entry)))
            if not self.of_sample(entry.sample):
                self.takeItem(self.row(self._headings.pop(entry.sample)))

    def _show_new(self, entries: list[Entry]) -> None:
        if entries:
            self._select(entries[0])
            self.setFocus()
        waiting = list(self._without_thumbnail)

        def make_thumbnails(job: Job) -> None:
            parallel_map(
                lambda entry: job.deliver(self._set_thumbnail, entry, _thumbnail(entry.source)),
                waiting,
                job.progress,
            )

        if waiting:
            self._pool.submit("thumbnails", "Making thumbnails", make_thumbnails)

    def _set_thumbnail(self, entry: Entry, thumbnail: QImage | None) -> None:
        self._without_thumbnail = [e for e in self._without_thumbnail if e is not entry]
        if entry in self._items:
            icon = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
            if thumbnail is not None:
                icon = QIcon(QPixmap.fromImage(thumbnail))
                icon.addPixmap(QPixmap.fromImage(thumbnail), QIcon.Mode.Selected)
            self._items[entry].setIcon(icon)

    def _select(self, entry: Entry | None) -> None:
        if entry is not None:
            alone = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.setCurrentItem(self._items[entry], alone)
        self._choose(entry)

    def _announce(self) -> None:
        if (selection := self.selection) and self._chosen not in selection:
            self._choose(selection[0])

    def _choose(self, entry: Entry | None) -> None:
        if entry is not self._chosen:
            self._chosen = entry
            self.entry_chosen.emit(entry)


def _image_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in map(Path.absolute, paths):
        yield from images_in(path) if path.is_dir() else [path]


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
