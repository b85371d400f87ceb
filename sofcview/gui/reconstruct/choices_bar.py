"""Which model reads the image, and whether the sample's other images count too."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QToolButton, QWidget

from sofcview.core.errors import InputError
from sofcview.files.model_folders import DEFAULT_MODEL, listed_models, read_model_record
from sofcview.gui import style
from sofcview.gui.jobs import Job, JobPool
from sofcview.gui.loading import import_own, loading_for_good

if TYPE_CHECKING:
    from sofcview.gui.train.dialog import TrainDialog

_LOADING = "load training"


class _ModelList(QComboBox):
    def refresh(self, chosen: str = "") -> None:
        chosen = chosen or self.currentText() or DEFAULT_MODEL
        self.clear()
        for name, folder in listed_models().items():
            try:
                summary = read_model_record(folder)["summary"]
            except InputError as error:
                summary = str(error)
            self.addItem(name, summary)
            self.setItemData(
                self.count() - 1, Qt.convertFromPlainText(summary), Qt.ItemDataRole.ToolTipRole
            )
        # One that has vanished stays, so that the list never names another than the one in use.
        if self.findText(chosen) < 0:
            self.addItem(chosen, "This model's folder is gone.")
        self.setCurrentText(chosen)

    def showPopup(self) -> None:
        # The command line may have trained one since.
        self.refresh()
        super().showPopup()


class ChoicesBar(QWidget):
    model_chosen = Signal(str)

    def __init__(self, pool: JobPool) -> None:
        super().__init__()
        self._pool = pool
        self.train_dialog: TrainDialog | None = None
        self.pool_box = QCheckBox()
        self.pool_box.setToolTip(
            "Give one result for all the sample's images. Different fields narrow the intervals."
        )
        self.models = _ModelList()
        self.models.setAccessibleName("Model")
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.models.setMaximumWidth(220)
        self._summary = style.label(role="hint")
        self._summary.setMinimumWidth(40)
        self.train_action = QAction("Train for my microscope…", self)
        train_button = QToolButton()
        train_button.setDefaultAction(self.train_action)
        layout = style.row("Model", self.models, train_button, self._summary, None, self.pool_box)
        layout.setContentsMargins(0, 0, 12, 0)
        self.setLayout(layout)

        self.models.currentIndexChanged.connect(
            lambda: self._summary.setText(self.models.currentData())
        )
        self.models.textActivated.connect(self.model_chosen)
        self.train_action.triggered.connect(self._open_training)
        self.models.refresh()

    def show_choices(self, model: str, images: int, pooled: bool) -> None:
        if model != self.models.currentText():
            self.models.refresh(model)
        self.pool_box.setText(f"Pool the sample's {images} images")
        self.pool_box.setChecked(pooled)
        self.pool_box.setVisible(images > 1)

    def _open_training(self) -> None:
        """Its code loads on first use, which keeps the launch quick."""
        if self.train_dialog is not None:
            self.train_dialog.show()
            self.train_dialog.raise_()
        else:
            self._pool.submit(_LOADING, "Getting ready", _load_training, self._build)

    def _build(self, _: None) -> None:
        from sofcview.gui.train.dialog import TrainDialog

        self.train_dialog = dialog = TrainDialog(self._pool, self.window())
        dialog.trained.connect(lambda: self.models.refresh())
        dialog.use_requested.connect(self._use)
        dialog.show()

    def _use(self, name: str) -> None:
        self.models.setCurrentText(name)
        self.model_chosen.emit(name)


def _load_training(_job: Job) -> None:
    with loading_for_good():
        import_own("gui.train.dialog")
