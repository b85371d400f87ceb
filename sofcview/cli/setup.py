"""The commands `doctor`, `selftest`, `configure` and `material`."""

from argparse import Namespace
from dataclasses import asdict

from sofcview.cli.output import Outcome, table
from sofcview.core.progress import Progress
from sofcview.core.settings import Settings, settings_file
from sofcview.core.version import __version__
from sofcview.sem.materials import parse_material
from sofcview.sem.nebula.cstool import YOU_SUPPLY
from sofcview.workflows import setup
from sofcview.workflows.self_test import self_test
from sofcview.workflows.system_report import system_report


def run_doctor(_options: Namespace, _progress: Progress) -> Outcome:
    findings = setup.diagnose()
    document = {
        "version": __version__,
        "settings_file": str(settings_file()),
        "findings": [asdict(each) for each in findings],
    }
    heading = f"sofcview {__version__}. All of these are optional. Settings: {settings_file()}"
    return Outcome(document, f"{heading}\n{_as_table(findings)}")


def run_selftest(_options: Namespace, progress: Progress) -> Outcome:
    findings = self_test(progress)
    document = {"findings": [asdict(each) for each in findings], "system": system_report()}
    failed = ", ".join(each.subject for each in findings if not each.works)
    errors = [f"The self-test failed at: {failed}."] if failed else []
    return Outcome(document, _as_table(findings), errors=errors)


def _as_table(findings: list[setup.Finding]) -> str:
    return table([[each.subject, "yes" if each.works else "no", each.detail] for each in findings])


def run_configure(options: Namespace, progress: Progress) -> Outcome:
    if options.reset:
        setup.save_settings(Settings())
    setup.configure(options.nebula, options.cstool, dict(options.mat))
    return run_doctor(options, progress)


def run_material(options: Namespace, progress: Progress) -> Outcome:
    material = parse_material(options.name)
    made = setup.make_material(
        material, options.optical, options.output, options.overwrite, progress
    )
    notices = [] if made.suffix == ".mat" else [YOU_SUPPLY]
    return Outcome({"file": str(made)}, setup.describe_made(made), notices)
