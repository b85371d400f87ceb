"""The light and the dark theme.

Each phase has one colour everywhere, and the pore's is nearly black. So in the dark theme plots
stay on dimmed paper, and pictures on mid grey.
"""

from dataclasses import asdict, dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QGraphicsView

# What is drawn on paper, in either theme.
INK = "#22262e"
ACCENT = "#2f6fb3"


@dataclass(frozen=True)
class Theme:
    window: str
    field: str
    stripe: str
    button: str
    text: str
    hint: str
    disabled: str
    link: str
    good: str
    # Behind a banner's text.
    prompt: str
    warning: str
    error: str
    # Behind a pane's reason for being empty, a picture, and a plot.
    empty: str
    canvas: str
    paper: str


LIGHT = Theme(
    window="#efefef", field="#ffffff", stripe="#f5f6f8", button="#efefef", text="#14161a",
    hint="#5c6470", disabled="#a4a8ae", link="#1a5fa8", good="#00795a", prompt="#e1eefb",
    warning="#fff3d0", error="#fde0de", empty="#f6f7f9", canvas="#f6f7f9", paper="#ffffff",
)  # fmt: skip
DARK = Theme(
    window="#2e3138", field="#202328", stripe="#282b31", button="#32363d", text="#e8eaee",
    hint="#aab1bc", disabled="#757b86", link="#82b8f2", good="#58d0a8", prompt="#24405e",
    warning="#55451a", error="#65292a", empty="#272a30", canvas="#737a86", paper="#dcdfe4",
)  # fmt: skip
PRINTED = replace(LIGHT, canvas=LIGHT.paper)
SCHEMES = {
    "system": Qt.ColorScheme.Unknown,
    "light": Qt.ColorScheme.Light,
    "dark": Qt.ColorScheme.Dark,
}

_STYLE_SHEET = """
QLabel[role="title"] {{ font-weight: bold; }}
QLabel[role="good"] {{ color: {good}; font-weight: bold; }}
QLabel[role="hint"] {{ color: {hint}; }}
QLabel[role="placeholder"] {{ color: {hint}; background: {empty}; padding: 24px; }}
QLabel[role="prompt"] {{ background: {prompt}; border-radius: 3px; }}
QLabel[role="warning"] {{ background: {warning}; border-radius: 3px; }}
QLabel[role="error"] {{ background: {error}; border-radius: 3px; }}
QLineEdit[needed="true"] {{ border: 2px solid #2f7fd0; border-radius: 3px; }}
QTableWidget::item {{ padding: 0 3px; }}
QHeaderView::section {{ padding-left: 5px; font-weight: bold; }}
QPushButton:checked, QToolButton:checked {{ background: {accent}; color: white; }}
QCheckBox::indicator:unchecked:enabled {{
    width: 12px; height: 12px; border: 1px solid {disabled}; background: {field};
}}
QCheckBox::indicator:unchecked:focus {{ border-color: {link}; background: {prompt}; }}
GraphicsView {{ background: {canvas}; border: 1px solid {canvas}; }}
PlotWidget {{ background: {paper}; border-color: {paper}; }}
GraphicsView:focus {{ border-color: {accent}; }}
"""
_current = LIGHT


def current() -> Theme:
    return _current


def apply(choice: str) -> None:
    """`choice` is a key of `SCHEMES`."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    # Title bars follow this. Not every platform's palette does.
    application.styleHints().setColorScheme(SCHEMES[choice])
    scheme = application.styleHints().colorScheme() if choice == "system" else SCHEMES[choice]
    _current = DARK if scheme == Qt.ColorScheme.Dark else LIGHT
    sheet = _STYLE_SHEET.format(**asdict(_current), accent=ACCENT)
    if sheet != application.styleSheet():
        application.setPalette(_palette(_current))
        application.setStyleSheet(sheet)
        for widget in application.allWidgets():
            if isinstance(widget, QGraphicsView):
                widget.resetCachedContent()


def _palette(theme: Theme) -> QPalette:
    palette, role = QPalette(QColor(theme.button), QColor(theme.window)), QPalette.ColorRole
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.text, texts),
        (theme.field, (role.Base, role.ToolTipBase)),
        (theme.stripe, (role.AlternateBase,)),
        (theme.hint, (role.PlaceholderText,)),
        (theme.link, (role.Link, role.LinkVisited)),
        (ACCENT, (role.Highlight, role.Accent)),
        ("white", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.disabled))
    palette.setColor(QPalette.ColorGroup.Disabled, role.Base, QColor(theme.window))
    return palette
