"""What must be true of the window at any moment: all that it shows is of the chosen image."""

from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from sofcview.projects.provenance import recipe_of
from sofcview.report import tables

_PROMISES = ("Working…", "Getting ready…", "Analysing the images…", "Starting…")


def check_window(window, pictures):
    """`pictures` holds each file's pixels. Gives whether a result was on show."""
    checks = {
        "Reconstruct": _reconstruct,
        "Results": _results,
        "Compare": _compare,
        "Topology": _topology,
        "Study": _study,
        "Simulate": _simulate,
    }
    # A page is shown 10 ms after the job that loaded it, so a promise gets a second look.
    if _empty_promises(window):
        QTest.qWait(100)
    assert not (promises := _empty_promises(window)), f"stuck at {promises}"
    entry = window.images.current
    assert (entry is None) == (not window.images.entries)
    assert entry is None or entry in window.images.entries
    for label in window.findChildren(QLabel):
        if label.isVisible():
            assert not label.text().startswith("Unexpected"), label.text()
    workspace = getattr(window, window.workspace.lower())
    if workspace is None or not workspace.isVisible():
        return False
    pixels = entry and (
        pictures[entry.source] if isinstance(entry.source, Path) else entry.source.pixels
    )
    return checks[window.workspace](window, workspace, entry, pixels)


def _empty_promises(window):
    shown = [label.text() for label in window.findChildren(QLabel) if label.isVisible()]
    return [text for text in shown if text in _PROMISES and not window.pool.jobs]


def _check_picture(shown, pixels):
    assert shown is None or np.array_equal(shown, pixels), "another image's picture"


def _reconstruct(window, workspace, entry, pixels):
    project, found, pane = window.session.project, workspace.model.findings, workspace.image_pane
    assert workspace.model.entry is entry
    assert pane.title.text().startswith(entry.name)
    if not found.is_missing:
        _check_picture(pane.canvas.picture.image, pixels)
        if pane.overlay.image is not None:
            assert pane.overlay.image.shape == found.micrograph.analysed.shape
    numbers, volume = workspace.results.descriptors.content, workspace.volume_pane.volume
    if (result := found.result) is None:
        assert volume is None and not (numbers and numbers.isVisible())
        assert not any(action.isEnabled() for action in window.exports.actions)
        return False
    siblings = project.of_sample(entry.sample)
    pooled = siblings if entry.sample.is_pooled else [entry]
    assert result.recipe.key == recipe_of(pooled, siblings, project.model).key
    assert result.images[found.place].name == entry.name
    assert volume is (found.volume or found.analysis.pictures.corner)
    if numbers and numbers.isVisible():
        rows = tables.descriptor_rows(result.descriptors, result.legend, result.sources)
        assert all(row in rows for row in numbers.table.rows), "another result's numbers"
    return True


def _results(_window, workspace, _entry, _pixels):
    rows = [row for sample in workspace.overview.samples for row in sample.images if row.result]
    assert all([each.name for each in row.result.images] == [row.name] for row in rows)
    return bool(rows)


def _compare(window, workspace, _entry, _pixels):
    project, comparison = window.session.project, workspace.model.found.comparison
    assert workspace.model.subjects == tuple(each.subject for each in workspace.lists)
    for side, key in zip(comparison.sides, project.compared, strict=True) if comparison else ():
        entries = [each for each in project.entries if key in (each.id, each.sample.id)]
        if key.startswith("volume"):
            assert side.name == project.volumes[int(key.split()[1])].path.name
        elif key != "simulate" and not key.startswith("round trip"):
            expected = recipe_of(entries, project.of_sample(entries[0].sample), project.model)
            assert side.analysis.result.recipe.images == expected.images
    return comparison is not None


def _topology(window, workspace, entry, pixels):
    model, pane = workspace.model, workspace.image_pane
    assert model.entry is entry
    if entry is None:
        return False
    _check_picture(pane.original.picture.image, pixels)
    _check_picture(model.pattern and model.pattern.micrograph.pixels, pixels)
    assert model.pattern is not None or pane.binarised.picture.image is None
    for analysis in model.analyses.values():
        _check_picture(analysis.pattern.micrograph.pixels, pixels)
        assert analysis.settings.preparation == window.session.project.topology_settings.preparation
        assert analysis.pattern.micrograph.setup.for_patterns() == entry.setup.for_patterns()
    for degree, view in enumerate(workspace.diagram_views):
        if view.isEnabled() and len(view.places):
            assert np.array_equal(view.places[:, 0], model.analysis.diagrams[degree].births)
    return model.analysis is not None


def _study(window, workspace, _entry, _pixels):
    study, project = workspace.model.study, window.session.project
    if not workspace.exports.report.isEnabled():
        return False
    assert (study.folder, study.phase) == (project.study_folder, project.topology_phase)
    assert study.settings == project.topology_settings
    setups = {each.source: each.setup.for_patterns() for each in project.entries}
    assert all(setups[each.image.source] == each.image.setup for each in study.images)
    return True


def _simulate(window, workspace, entry, _pixels):
    panel, model = workspace.measured_panel, window.reconstruct.model
    assert model.entry is entry
    if (shown := panel.canvas.picture.image) is not None:
        assert entry.name in panel.title.text()
        _check_picture(shown, model.micrograph.analysed)
    return workspace.simulated_panel.canvas.picture.image is not None
