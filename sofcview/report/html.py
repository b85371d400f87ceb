"""A document as one HTML file, which holds its pictures and runs no script."""

from base64 import b64encode
from pathlib import Path

import jinja2
from PIL.Image import Image

from sofcview.core.progress import Progress
from sofcview.core.resources import RESOURCES
from sofcview.files.access import writing
from sofcview.files.tables import printable
from sofcview.report import drawing
from sofcview.report.document import Document


def write_html(document: Document, path: Path, overwrite: bool, progress: Progress) -> None:
    count = len(document.pictures)
    shares_done = (index / count for index in range(count))

    def address(image: Image, is_photo: bool) -> str:
        progress.update(next(shares_done))
        data = b64encode(drawing.encoded(image, is_photo)).decode()
        return f"data:image/{'jpeg' if is_photo else 'png'};base64,{data}"

    template = jinja2.Template(
        (RESOURCES / "templates" / "report.html").read_text("utf-8"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = template.render(document=document, address=address)
    with writing(path, overwrite) as partial:
        partial.write_text(printable(page), "utf-8")
