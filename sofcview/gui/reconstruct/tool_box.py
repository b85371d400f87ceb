"""The tools beside the micrograph, and the options of the chosen one below it."""

from dataclasses import replace

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QSizePolicy,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from sofcview.core.image_setup import ImageSetup
from sofcview.gui import style
from sofcview.gui.drawing_canvas import MarksBox
from sofcview.gui.reconstruct.sketcher import CROP, MASK, MOVE, OUTLINE, PAINT, PROFILE, Sketcher

# By tool: its tip, how it is used, and the field of the setup that it changes.
_TOOLS = {
    CROP: ("Analyse a rectangle.", "Drag a box round the part to analyse.", "crop"),
    OUTLINE: ("Analyse a polygon.", "Drag round it, or click corners and double-click.", "polygon"),
    MASK: (
        "Leave out a crack, debris or the electrolyte.",
        "Drag round it, or click corners.",
        "masks",
    ),
    PROFILE: (
        "Plot fractions, sizes and TPB against the distance from a line.",
        "Drag a line, such as along the electrolyte's edge.",
        "profile_line",
    ),
    PAINT: ("Correct the phase map with a few strokes.", "", "strokes"),
}
_MOVE_TIP = "Drag to pan, or drag the blue frame to crop. The wheel zooms; a double click fits."


class ToolBox(QObject):
    def __init__(self, sketcher: Sketcher, move_options: QWidget) -> None:
        super().__init__(sketcher)
        self._sketcher = sketcher
        tips = {MOVE: _MOVE_TIP} | {tool: tip for tool, (tip, _, _) in _TOOLS.items()}
        self.buttons = {tool: style.tool_button(tool, tip) for tool, tip in tips.items()}
        self.undo_button = style.tool_button("Undo", "Ctrl+Z")
        self.redo_button = style.tool_button("Redo", "Ctrl+Shift+Z")
        self.clear_buttons = {tool: style.tool_button("Clear", "") for tool in _TOOLS}
        self.class_buttons = [style.tool_button("", "Paint this phase.") for _ in range(3)]
        self.brush = style.slider(sketcher.brush_points, "Size of the brush", 2, 40)
        self.carry_over_box = QCheckBox("Whole sample")
        self.carry_over_box.setToolTip("The strokes correct the sample's other images too.")
        self.marks_box = MarksBox()

        self.column = QVBoxLayout()
        self.column.setSpacing(1)
        for button in (*self.buttons.values(), None, self.undo_button, self.redo_button):
            if button is None:
                self.column.addStretch()
            else:
                button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
                self.column.addWidget(button)
        self.options = QStackedWidget()
        self.options.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.options.addWidget(move_options)
        for tool in _TOOLS:
            self.options.addWidget(self._options_of(tool))
        self._connect()
        self.buttons[MOVE].click()
        self.class_buttons[0].click()

    def show_state(
        self,
        setup: ImageSetup,
        class_names: tuple[str, ...],
        class_colours: tuple[str, ...],
    ) -> None:
        for tool, (_, _, field) in _TOOLS.items():
            self.clear_buttons[tool].setEnabled(bool(getattr(setup, field)))
        for button, name, colour in zip(
            self.class_buttons, class_names, class_colours, strict=True
        ):
            button.setText(name.removesuffix(" solid"))
            button.setIcon(style.swatch(colour))

    def _options_of(self, tool: str) -> QWidget:
        hint = style.label(_TOOLS[tool][1], "hint")
        hint.setMinimumWidth(1)
        items: list[QWidget | None] = [hint, None, *([self.marks_box] if tool == MASK else [])]
        if tool == PAINT:
            items = [*self.class_buttons, self.brush, self.carry_over_box]
        return style.strip(*items, self.clear_buttons[tool])

    def _connect(self) -> None:
        sketcher, tools, classes = self._sketcher, QButtonGroup(self), QButtonGroup(self)
        for group, buttons in ((tools, self.buttons.values()), (classes, self.class_buttons)):
            for index, button in enumerate(buttons):
                button.setCheckable(True)
                group.addButton(button, index)
        for button in self.class_buttons:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools.idClicked.connect(self.options.setCurrentIndex)
        tools.idClicked.connect(lambda index: sketcher.choose(list(self.buttons)[index]))
        classes.idClicked.connect(lambda index: setattr(sketcher, "painted_class", index))
        self.brush.valueChanged.connect(lambda size: setattr(sketcher, "brush_points", size))
        sketcher.finished.connect(self.buttons[MOVE].click)
        QShortcut(QKeySequence("Esc"), self.buttons[MOVE]).activated.connect(
            self.buttons[MOVE].click
        )
        for tool, (_, _, field) in _TOOLS.items():
            blank = {field: getattr(ImageSetup(), field)}
            self.clear_buttons[tool].clicked.connect(
                lambda _, blank=blank: sketcher.edited.emit(replace(sketcher.setup, **blank))
            )
        self.marks_box.clicked.connect(
            lambda is_on: sketcher.edited.emit(replace(sketcher.setup, keep_marks=not is_on))
        )
