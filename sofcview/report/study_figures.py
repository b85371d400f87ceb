"""A study's figures. The window shows these same ones."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.cluster import hierarchy

from sofcview.report.drawing import (
    PAGE_WIDTH,
    Inches,
    add_key,
    dress,
    is_narrow,
    new_figure,
    panels_of,
    plain,
    row_size,
    shortened,
)
from sofcview.report.topology_figures import (
    GUIDE_COLOUR,
    add_colour_bar,
    draw_diagram_guides,
    draw_grey,
    draw_painting,
)
from sofcview.report.topology_text import descriptor_label
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.components import Components
from sofcview.topology.features import KINDS
from sofcview.topology.pattern import Pattern
from sofcview.topology.study import Study

POSITIVE_COLOUR, NEGATIVE_COLOUR = "#d6402b", "#2166ac"
# Okabe and Ito's, less the yellow. Markers tell apart what they cannot.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#333333")
_MARKERS = "os^Dv"
_MOST_LISTED_VALUES = 6
_MOST_IN_LEGEND = 48


@dataclass(frozen=True)
class Variable:
    """What an axis or the colours show."""

    # "feature", "sheet", "component", "condition" or "group".
    source: str
    key: str = ""

    def label(self, study: Study) -> str:
        if self.source == "feature":
            return descriptor_label(self.key, study.scales[study.phase].unit)
        return self.key or self.source.capitalize()

    def numbers(self, study: Study) -> np.ndarray | None:
        """For each image, with NaN for a blank. `None` if this is no quantity."""
        if self.source == "feature":
            return np.array([f.descriptor(self.key) for f in study.features[study.phase]], float)
        if self.source == "component":
            return _scores(study)[self.key]
        numbers = study.sheet.columns[self.key].numbers if self.key and study.sheet else None
        return (
            np.array(list(map(numbers.get, study.condition_of_image)), float) if numbers else None
        )

    def texts(self, study: Study) -> list[str]:
        names = dict(zip(study.conditions, study.conditions, strict=True))
        if self.source == "group" and study.clusters:
            names = {n: f"G{g}" for n, g in zip(names, study.clusters.groups, strict=True)}
        elif self.source == "sheet" and study.sheet:
            names = study.sheet.columns[self.key].texts
        return [names.get(condition, "not given") for condition in study.condition_of_image]


CONDITION, GROUP = Variable("condition"), Variable("group")


@dataclass(frozen=True, eq=False)
class Plot:
    """A figure with a point for each image, at `points` on `axes`."""

    figure: Figure
    axes: Axes | None = None
    points: np.ndarray | None = None


def variables(study: Study) -> tuple[list[Variable], list[Variable]]:
    """Those for an axis, and those to colour by."""
    columns = [
        Variable("sheet", heading) for heading in (study.sheet.columns if study.sheet else ())
    ]
    quantities = [column for column in columns if column.numbers(study) is not None]
    features = [Variable("feature", key) for key in KINDS]
    features += [Variable("component", name) for name in _scores(study)]
    return [*features, *quantities], [CONDITION, *([GROUP] if study.clusters else []), *columns]


def _scores(study: Study) -> dict[str, np.ndarray]:
    return {
        f"PC{index + 1} of the {('zeroth', 'first')[components.degree]} diagrams": scores
        for components in filter(None, study.pca)
        for index, scores in enumerate(components.scores.T[:2])
    }


def default_axes(study: Study) -> tuple[Variable, ...]:
    """The forest's best two; without a forest, the sheet's closest trend."""
    if study.ranking is None and study.trends:
        return trend_axes(study)
    return tuple(Variable("feature", key) for key in study.best_two)


def trend_axes(study: Study) -> tuple[Variable, ...]:
    heading, trends = next(iter(study.trends.items()))
    return Variable("sheet", heading), Variable("feature", trends[0].feature)


def scatter_plot(
    study: Study,
    axes_variables: tuple[Variable, ...] | None = None,
    colour: Variable = CONDITION,
    size: Inches = (PAGE_WIDTH, 4.0),
) -> Plot:
    """The paper's Figure 6."""
    x, y = axes_variables or default_axes(study)
    figure = new_figure(size, study.simulated)
    axes = figure.subplots()
    points = np.column_stack([np.asarray(x.numbers(study)), np.asarray(y.numbers(study))])
    dress(axes, x.label(study), y.label(study))
    axes.grid(color="#e6e8ec", linewidth=0.6)
    axes.set_axisbelow(True)
    numbers, texts = colour.numbers(study), np.array(colour.texts(study))
    order = np.arange(len(texts)) if numbers is None else np.argsort(numbers, kind="stable")
    names = list(dict.fromkeys(texts[order].tolist()))
    look: dict = {"s": 30, "edgecolors": "white", "linewidths": 0.5}
    if numbers is not None and len(names) > _MOST_LISTED_VALUES:
        axes.scatter(*points[np.isnan(numbers)].T, color="#bbbbbb", **look)
        add_colour_bar(
            axes, axes.scatter(points[:, 0], points[:, 1], c=numbers, **look), colour.label(study)
        )
        return Plot(figure, axes, points)

    if colour == GROUP:
        names.sort(key=lambda name: int(name[1:]))
    handles = []
    for place, name in enumerate(names):
        shade: object = _COLOURS[place % len(_COLOURS)]
        if numbers is not None:
            shade = colormaps["viridis"](0.85 * place / max(len(names) - 1, 1))
        shade = "#bbbbbb" if name == "not given" else shade
        marker = _MARKERS[place % len(_MARKERS)]
        handles.append(axes.scatter(*points[texts == name].T, color=shade, marker=marker, **look))
    if len(names) <= _MOST_IN_LEGEND:
        across = -(-len(names) // max(int(5 * size[1]) - 2, 1))
        if is_narrow(size[0]):
            across = max(int(14 * size[0]) // (max(len(shortened(n)) for n in names) + 6), 1)
        figure.legend(
            handles,
            [plain(shortened(name)) for name in names],
            title=plain(shortened(colour.label(study))),
            loc="outside upper center" if is_narrow(size[0]) else "outside right upper",
            ncols=across,
            columnspacing=1,
            handletextpad=0.2,
            frameon=False,
            fontsize=8,
            title_fontsize=8,
        )
    return Plot(figure, axes, points)


def clustering_figure(study: Study, size: Inches = (PAGE_WIDTH, 3.0)) -> Figure:
    """The paper's Figure 4."""
    assert study.clusters is not None
    figure, clusters = new_figure(size, study.simulated), study.clusters
    axes = figure.subplots()
    tree = hierarchy.dendrogram(clusters.tree, no_plot=True)
    for places, heights in zip(tree["icoord"], tree["dcoord"], strict=True):
        axes.plot(heights, places, color="#333333", linewidth=1)
    leaves, conditions = tree["leaves"], study.conditions
    names = [plain(f"{shortened(conditions[leaf])}   G{clusters.groups[leaf]}") for leaf in leaves]
    axes.set_yticks(5 + 10 * np.arange(len(leaves)), names)
    dress(axes, "Cosine dissimilarity")
    for label, leaf in zip(axes.get_yticklabels(), leaves, strict=True):
        label.set(color=_COLOURS[(clusters.groups[leaf] - 1) % len(_COLOURS)], fontsize=8)
    axes.axvline(clusters.cut, color=POSITIVE_COLOUR, linestyle="--", linewidth=1, label="Cut")
    axes.set(xlim=(0, None), ylim=(10 * len(leaves), 0))
    axes.legend(fontsize=8, frameon=False, loc="upper right")
    return figure


def groups_figure(patterns: dict[int, Pattern], width: float) -> Figure:
    """The paper's Figure 4b: a binarised image of each group."""
    across = 2 if is_narrow(width) else 4
    down = -(-len(patterns) // across)
    simulated = any(pattern.micrograph.simulated for pattern in patterns.values())
    figure = new_figure((width, down * (width / across + 0.2)), simulated)
    for place, (group, pattern) in enumerate(patterns.items(), 1):
        title = f"G{group}: {shortened(pattern.micrograph.name, 18)}"
        phases = replace(pattern, grey=(pattern.level > 0).view(np.uint8))
        draw_grey(figure.add_subplot(down, across, place), phases, title)
    return figure


def persistence_images_figure(study: Study, degree: int, size: Inches) -> Figure:
    """Each condition's mean, all on one colour scale."""
    conditions, scales = study.conditions, study.scales[study.phase]
    across = max(
        range(1, len(conditions) + 1),
        key=lambda n: min(size[0] / n, size[1] / -(-len(conditions) // n)),
    )
    down = -(-len(conditions) // across)
    images = study.persistence_images[degree]
    means = [images[study.condition_of_image == name].mean(axis=0) for name in conditions]
    # One picture for all: a pair of axes for each takes seconds to lay out.
    side, gap = len(means[0]), len(means[0]) // 5
    sheet = np.full((down * (side + gap), across * (side + gap // 3)), np.nan)
    figure = new_figure(size, study.simulated)
    axes = figure.subplots()
    for place, (name, mean) in enumerate(zip(conditions, means, strict=True)):
        top, left = place // across * (side + gap) + gap, place % across * (side + gap // 3)
        sheet[top : top + side, left : left + side] = mean[::-1]
        axes.text(left + side / 2, top - 3, plain(shortened(name, 18)), ha="center", fontsize=7)
    add_colour_bar(axes, axes.imshow(sheet, cmap="magma", vmin=0), "Weight per area")
    axes.set_axis_off()
    low, high = scales.ranges[degree]
    span = f"birth across, death up, {low:.3g} to {high:.3g} {scales.unit}"
    gap_in_title = "\n" if is_narrow(size[0]) else " "
    title = f"Mean {('zeroth', 'first')[degree]} persistence images:{gap_in_title}{span}"
    axes.set_title(title, fontsize=9)
    return figure


def component_plot(
    study: Study, components: Components, index: int, size: Inches = (PAGE_WIDTH, 2.9)
) -> Plot:
    """The paper's Figure 5: the diagram reconstructed from a component, and its scores by group."""
    figure, scales = new_figure(size, study.simulated), study.scales[study.phase]
    left, right = panels_of(figure)
    diagram, (low, high) = components.diagrams[index], scales.ranges[components.degree]
    largest = np.abs(diagram).max()
    image = left.imshow(
        diagram, "RdBu_r", vmin=-largest, vmax=largest, origin="lower", extent=(low, high) * 2
    )
    add_colour_bar(left, image, "")
    draw_diagram_guides(left, components.degree, low, high, scales.unit)
    limit = left.axhline if components.degree else left.axvline
    limit(
        scales.characteristic * (1 if components.degree else -1),
        color=GUIDE_COLOUR,
        linewidth=0.8,
        linestyle="--",
    )

    by = GROUP if study.clusters else CONDITION
    texts = np.array(by.texts(study))
    names = (
        [f"G{n + 1}" for n in range(max(study.clusters.groups))]
        if study.clusters
        else study.conditions
    )
    points = np.column_stack([np.zeros(len(texts)), components.scores[:, index]])
    for place, name in enumerate(names):
        members = texts == name
        points[members, 0] = place + np.linspace(-0.3, 0.3, members.sum() + 2)[1:-1]
        right.scatter(
            points[members, 0], points[members, 1], s=14, color=_COLOURS[place % len(_COLOURS)]
        )
    right.set_xticks(range(len(names)), [plain(shortened(name, 12)) for name in names])
    right.tick_params(axis="x", labelrotation=90 * (len(names) > 9))
    right.axhline(0, color=GUIDE_COLOUR, linewidth=0.6)
    share = f"PC{index + 1}: {100 * components.variance_shares[index]:.1f} % of the variance"
    dress(right, by.label(study), f"PC{index + 1} score", share)
    return Plot(figure, right, points)


def extreme_images(study: Study, components: Components, index: int) -> dict[str, TopologyAnalysis]:
    """Those with a component's lowest and highest score, read again from their files."""
    scores = components.scores[:, index]
    ends = {"Lowest": scores.argmin(), "Highest": scores.argmax()}
    return {end: study.analysis(int(image)) for end, image in ends.items()}


def painted_figure(
    ends: dict[str, TopologyAnalysis], components: Components, index: int, width: float
) -> Figure:
    """A component's regions on its `extreme_images`."""
    simulated = any(analysis.pattern.micrograph.simulated for analysis in ends.values())
    figure = new_figure(row_size(width, 3.4), simulated)
    for axes, (end, analysis) in zip(panels_of(figure), ends.items(), strict=True):
        draw_grey(axes, analysis.pattern, f"{end} PC{index + 1}: {shortened(analysis.name, 32)}")
        painting = components.paint(index, analysis) % 3
        draw_painting(axes, analysis.pattern, painting, (POSITIVE_COLOUR, NEGATIVE_COLOUR))
    key = {"Raises the score": POSITIVE_COLOUR, "Lowers the score": NEGATIVE_COLOUR}
    add_key(figure, [Patch(color=colour, label=name) for name, colour in key.items()])
    return figure


def importance_figure(study: Study, size: Inches = (PAGE_WIDTH, 1.9)) -> Figure:
    assert study.ranking is not None
    figure, ranking = new_figure(size, study.simulated), study.ranking
    kinds = {
        "Gini importance": ranking.gini,
        "Permutation importance (accuracy lost)": ranking.permutation,
    }
    names = [KINDS[key].label for key in ranking.order]
    shades = [_COLOURS[0] if key in ranking.best_two else "#9db7d5" for key in ranking.order]
    for axes, (label, values) in zip(panels_of(figure, sharey=True), kinds.items(), strict=True):
        axes.barh(
            names[::-1], [values[key] for key in ranking.order[::-1]], 0.65, color=shades[::-1]
        )
        dress(axes, label)
        axes.tick_params(axis="y", labelsize=8)
    return figure
