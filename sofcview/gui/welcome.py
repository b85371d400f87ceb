"""What the window shows until an image is open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from sofcview.gui import style


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        heading = style.label("From one SEM image to a 3D anode")
        heading.setStyleSheet("font-size: 20pt;")
        hint = "Drop backscatter images of a polished section here: TIFF, PNG, JPEG or BMP."
        self.open_button = QPushButton("Open images…")
        self.sample_button = QPushButton("Try a simulated sample")
        for button in (self.open_button, self.sample_button):
            button.setMinimumSize(190, 32)
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addStretch(2)
        for text in (heading, style.label(hint, "hint")):
            layout.addWidget(text, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(style.row(None, self.open_button, self.sample_button, None))
        layout.addStretch(3)
