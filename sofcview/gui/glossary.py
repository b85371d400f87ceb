"""What each descriptor, parameter and feature means, found by the name under which it is shown."""

import re
import sys
from html import escape

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QLabel, QTableView, QWidget

from sofcview.descriptors.catalogue import DESCRIPTORS
from sofcview.report.tables import PARAMETER_LABELS, PARAMETER_MEANINGS

# A unit, a phase or a density may follow the name; other words make it a sentence.
_ENDING = r"(?:$|\s*[(,:.]| per | pore| nickel| ceramic)"


def _entries() -> dict[str, str]:
    entries = {}
    for each in DESCRIPTORS.values():
        for name in (each.title, each.short_title, each.key):
            entries[name] = f"{each.title}: {each.meaning}"
    for key, label in PARAMETER_LABELS.items():
        name = label.split()[0]
        entries[name] = entries[key] = f"{name}: {PARAMETER_MEANINGS[key]}, in the random fields."
    # It is slow to load, and until it has been, none of its features can be on show.
    if features := sys.modules.get("sofcview.topology.features"):
        kinds = getattr(features, "KINDS", {}).values()
        entries |= {kind.label: f"{kind.label}: {kind.meaning}." for kind in kinds}
    return entries


def tip(*texts: object) -> str:
    """The tooltip for the first of the texts that names something, or nothing."""
    entries = _entries()
    for text in texts:
        words = " ".join(str(text).split())
        for name, entry in entries.items():
            if re.match(re.escape(name) + _ENDING, words, re.IGNORECASE):
                term, _, meaning = map(escape, entry.partition(": "))
                # Only rich text wraps.
                return f"<p><b>{term}</b><br>{meaning}</p>"
    return ""


def tip_at(widget: QWidget | None, screen_place: QPoint) -> str:
    """For a label, a list's choice, a table's heading, or a cell by its column or its row."""
    if isinstance(widget, QLabel):
        return tip(widget.text())
    if isinstance(widget, QComboBox):
        return tip(widget.currentText())
    view = widget.parentWidget() if widget is not None else None
    if widget is None or not isinstance(view, QHeaderView | QTableView):
        return ""
    place, model = widget.mapFromGlobal(screen_place), view.model()
    if isinstance(view, QHeaderView):
        return tip(model.headerData(view.logicalIndexAt(place), view.orientation()))
    cell: QModelIndex = view.indexAt(place)
    heading = model.headerData(cell.column(), Qt.Orientation.Horizontal)
    return tip(heading, cell.siblingAtColumn(0).data()) if cell.isValid() else ""
