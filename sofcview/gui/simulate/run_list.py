"""The queue of runs, with what can be done to the chosen one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from sofcview.gui import style
from sofcview.gui.simulate.runs import CANCELLED, DONE, FAILED, RUNNING, WAITING, Run, RunQueue

_ENGINE_NAMES = {"auto": "Built-in engine", "nebula": "Nebula"}


class RunList(QWidget):
    # A run, or None for the live preview.
    run_chosen = Signal(object)

    def __init__(self, queue: RunQueue) -> None:
        super().__init__()
        self._queue = queue
        self.engine = QComboBox()
        for engine, name in _ENGINE_NAMES.items():
            self.engine.addItem(name, engine)
        self.run_button = QPushButton("Run")
        self.run_button.setToolTip(
            "Simulate the whole face with these settings, after earlier runs."
        )
        self.setup_button = QPushButton("Set up Nebula…")
        self.stop_button = QPushButton()
        self.save_button = QPushButton("Export image…")
        self.command_button = style.tool_button(
            "Copy as command", "The lines that repeat this run."
        )
        self.reconstruct_button = QPushButton("Send to Reconstruct")
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Run", "State", "Engine", "Settings"])
        for column, width in enumerate((44, 110, 110)):
            self.table.setColumnWidth(column, width)
        self.table.itemSelectionChanged.connect(self._announce)
        self.stop_button.clicked.connect(self._stop_or_repeat)
        queue.changed.connect(self._show_run)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        on_chosen = (
            self.stop_button,
            self.command_button,
            self.save_button,
            self.reconstruct_button,
        )
        layout.addLayout(
            style.row(self.engine, self.run_button, self.setup_button, None, *on_chosen)
        )
        layout.addWidget(self.table)
        self._enable_buttons()

    @property
    def chosen(self) -> Run | None:
        items = self.table.selectedItems()
        return self._queue.runs[self.table.indexOfTopLevelItem(items[0])] if items else None

    def _show_run(self, run: Run) -> None:
        item = self.table.topLevelItem(self._queue.runs.index(run))
        if item is None:
            settings = f"{run.specimen}; {run.microscope}"
            item = QTreeWidgetItem(
                self.table, [str(run.number), "", _ENGINE_NAMES[run.engine], settings]
            )
            self.table.setCurrentItem(item)
        item.setText(1, f"Done in {run.seconds:.1f} s" if run.state == DONE else run.state)
        self._enable_buttons()

    def _announce(self) -> None:
        self._enable_buttons()
        self.run_chosen.emit(self.chosen)

    def _enable_buttons(self) -> None:
        state = self.chosen.state if self.chosen else None
        self.stop_button.setText("Resume" if state in (CANCELLED, FAILED) else "Cancel")
        self.stop_button.setEnabled(state not in (None, DONE))
        for button in (self.command_button, self.save_button, self.reconstruct_button):
            button.setEnabled(state == DONE)

    def _stop_or_repeat(self) -> None:
        if (run := self.chosen) is not None:
            (self._queue.cancel if run.state in (WAITING, RUNNING) else self._queue.repeat)(run)
