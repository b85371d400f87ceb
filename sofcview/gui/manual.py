"""The pages of docs/, in a window of their own."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeySequence,
    QShortcut,
    QTextBlock,
    QTextCursor,
    QTextTable,
)
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.resources import MANUAL
from sofcview.gui import style

FIRST_PAGE = "tutorial.md"
# In the order of a new user's needs. Any other page follows.
_ORDER = (
    "tutorial", "good-images", "window", "micrographs", "phase-map", "reconstruct", "descriptors",
    "compare", "topology", "study", "simulate", "projects", "reports", "models", "install",
    "commands",
)  # fmt: skip
_PICTURE_POINTS = 700


class _Page(QTextBrowser):
    def loadResource(self, _kind: int, name: QUrl | str) -> QImage:
        """Qt would show a picture at full size, or shrink it coarsely."""
        image, ratio = QImage(str(MANUAL / QUrl(name).path())), self.devicePixelRatioF()
        width = round(_PICTURE_POINTS * ratio)
        if not image.isNull():
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def show_markdown(self, text: str) -> None:
        self.setMarkdown(text)
        self.document().setDocumentMargin(14)
        for block in self._blocks():
            look = block.blockFormat()
            look.setNonBreakableLines(False)
            if look.headingLevel():
                look.setTopMargin(16)
                look.setBottomMargin(6)
            QTextCursor(block).setBlockFormat(look)
        for frame in self.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table = frame.format()
                table.setTopMargin(6)
                table.setBottomMargin(10)
                frame.setFormat(table)

    def scroll_to_heading(self, anchor: str) -> None:
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top) - 8)

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))


class Manual(QDialog):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Window)
        self.setWindowTitle("sofcview manual")
        self.resize((self.screen().availableSize() * 0.9).boundedTo(QSize(1020, 800)))
        paths = sorted(MANUAL.glob("*.md"))
        paths.sort(key=lambda path: (*_ORDER, path.stem).index(path.stem))
        self._texts = {path.name: path.read_text("utf-8") for path in paths}
        self.search = style.described(QLineEdit(placeholderText="Search"), "Search the manual")
        self.contents = style.described(QListWidget(), "Pages")
        self.contents.setWordWrap(True)
        self.contents.setSpacing(2)
        self.contents.addItems([text.splitlines()[0].lstrip("# ") for text in self._texts.values()])
        self.page = _Page(openLinks=False)
        side = QVBoxLayout()
        for part in (self.search, self.contents):
            part.setFixedWidth(210)
            side.addWidget(part)
        layout = QHBoxLayout(self)
        layout.addLayout(side)
        layout.addWidget(self.page, 1)
        self.contents.currentRowChanged.connect(self._show_row)
        self.page.anchorClicked.connect(self.follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self).activated.connect(self.search.setFocus)
        self.contents.setCurrentRow(0)

    @property
    def page_name(self) -> str:
        return list(self._texts)[self.contents.currentRow()]

    def follow(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif (name := link.path() or self.page_name) in self._texts:
            self.contents.setCurrentRow(list(self._texts).index(name))
            self.page.scroll_to_heading(link.fragment())

    def _show_row(self, _row: int) -> None:
        self.page.show_markdown(self._texts[self.page_name])
        self.page.find(self.search.text())

    def _filter(self, words: str) -> None:
        found = [words.casefold() in " ".join(t.split()).casefold() for t in self._texts.values()]
        for row, is_found in enumerate(found):
            self.contents.setRowHidden(row, not is_found)
        if any(found) and not found[self.contents.currentRow()]:
            self.contents.setCurrentRow(found.index(True))
        self.page.moveCursor(QTextCursor.MoveOperation.Start)
        self.page.find(words)

    def _find_next(self) -> None:
        if not self.page.find(self.search.text()):
            self._filter(self.search.text())


def anchor_of(heading: str) -> str:
    """As GitHub makes it, so that one link serves there and here."""
    return re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
