"""The options of `report`, and of the reports of other commands. Nothing here loads NumPy."""

from argparse import ArgumentParser
from pathlib import Path


def add_report_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("project", type=Path, metavar="PROJECT")
    add_report_files(command)
    add("--sample", metavar="NAME", help="report this sample alone")
    add("--image", metavar="NAME", help="report this image alone")


def add_report_files(command: ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="reports that end in .pdf, .html, .xlsx or .csv",
    )
    add_figure_options(command)


def add_figure_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("figures for a journal").add_argument
    add("--figures", type=Path, metavar="DIR", help="write each figure here")
    add("--figure-kind", choices=("svg", "png"), type=str.lower, default="svg", help="(svg)")
    add(
        "--figure-width",
        choices=("single", "double"),
        type=str.lower,
        default="double",
        help="a column of 85 mm, or two of 175 mm (double)",
    )


def add_report_formats(command: ArgumentParser) -> None:
    """For a command that fills a folder."""
    command.add_argument(
        "--also",
        choices=("html", "xlsx"),
        type=str.lower,
        action="append",
        default=[],
        help="write the report in this format too; give it for each",
    )
    add_figure_options(command)
