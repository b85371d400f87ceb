"""What was found of Nebula, and the means to supply the rest."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

import sofcview
from sofcview.core.errors import describe_failure
from sofcview.gui import style
from sofcview.gui.jobs import Job, JobPool
from sofcview.sem.materials import parse_material
from sofcview.sem.nebula.cstool import YOU_SUPPLY

if TYPE_CHECKING:
    from sofcview.workflows.setup import Finding


class NebulaDialog(QDialog):
    def __init__(self, parent: QWidget, pool: JobPool, material_names: list[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Set up Nebula")
        self.setMinimumWidth(760)
        self._pool = pool
        self.findings: list[Finding] = []
        self._grid = QGridLayout()
        self._grid.setColumnStretch(2, 1)
        self.material = QComboBox()
        self.material.addItems(list(dict.fromkeys([*material_names, "Ni", "CGO", "YSZ"])))
        self.message = style.Banner()
        buttons = {}
        for text, action in {
            "Choose the Nebula program…": self.choose_nebula,
            "Choose cstool…": self._choose_cstool,
            "Choose its .mat file…": self.choose_material_file,
            "Make one with cstool…": self._make_material_file,
            "Close": self.accept,
        }.items():
            buttons[text] = QPushButton(text, autoDefault=False)
            buttons[text].clicked.connect(action)
        nebula, cstool, choose, make, close = buttons.values()

        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        intro = (
            "Nebula is a separate program that you install. The built-in engine needs none of this."
        )
        layout.addWidget(style.label(intro, wrap=True))
        layout.addLayout(self._grid)
        layout.addLayout(style.row(nebula, cstool, None))
        layout.addLayout(style.row("Material", self.material, choose, make, None))
        layout.addWidget(style.label(f"To make a material file: {YOU_SUPPLY}", "hint", wrap=True))
        layout.addWidget(self.message)
        layout.addLayout(style.row(None, close))
        self._change("Looking for Nebula", lambda _: None)

    def choose_nebula(self) -> None:
        if path := self._ask_file("nebula_gpu or nebula_cpu_mt"):
            self._change("Checking Nebula", lambda _: sofcview.configure(nebula=path))

    def _choose_cstool(self) -> None:
        if path := self._ask_file("cstool"):
            self._change("Checking cstool", lambda _: sofcview.configure(cstool_program=path))

    def choose_material_file(self) -> None:
        name = self.material.currentText()
        if path := self._ask_file(f"the material file for {name}", "Material files (*.mat)"):
            self._change(
                "Checking the file", lambda _: sofcview.configure(material_files={name: path})
            )

    def _make_material_file(self) -> None:
        name = self.material.currentText()
        table = self._ask_file(f"the optical table of {name}")
        folder = table and QFileDialog.getExistingDirectory(self, f"Choose a folder for {name}.mat")
        if not folder:
            return

        def make(job: Job) -> str:
            from sofcview.workflows.setup import describe_made

            made = sofcview.make_material(
                parse_material(name), table, Path(folder), progress=job.progress
            )
            return describe_made(made)

        self.message.say(f"Making {name}.mat. With cstool this takes some minutes.", "prompt")
        self._change(f"Making {name}.mat", make)

    def _ask_file(self, what: str, kinds: str = "") -> Path | None:
        name, _ = QFileDialog.getOpenFileName(self, f"Choose {what}", "", kinds)
        return Path(name) if name else None

    def _change(self, title: str, change: Callable[[Job], str | None]) -> None:
        self._pool.submit(
            title,
            title,
            lambda job: (change(job), sofcview.diagnose()),
            self._show_findings,
            lambda error: self.message.say(describe_failure(error), "error"),
        )

    def _show_findings(self, result: "tuple[str | None, list[Finding]]") -> None:
        message, self.findings = result
        self.message.say(message or "", "prompt")
        for old in self.findChildren(QWidget, "finding"):
            old.hide()
            old.deleteLater()
        for row, finding in enumerate(self.findings):
            mark = style.label("✓" if finding.works else "✗", "good" if finding.works else "hint")
            cells = (
                mark,
                style.label(finding.subject, "title"),
                style.label(finding.detail, wrap=True),
            )
            for column, cell in enumerate(cells):
                cell.setObjectName("finding")
                cell.setAlignment(Qt.AlignmentFlag.AlignTop)
                cell.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._grid.addWidget(cell, row, column)
                cell.show()
        self.resize(self.width(), self.heightForWidth(self.width()))
