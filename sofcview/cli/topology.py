"""`sofcview topology`."""

from argparse import Namespace
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sofcview.cli.image_arguments import setup_from
from sofcview.cli.output import Outcome, table
from sofcview.core.errors import InputError
from sofcview.core.progress import Progress
from sofcview.core.threads import parallel_map
from sofcview.files.access import require_not_source, require_writable
from sofcview.files.folders import read_mask
from sofcview.report import topology_text as text
from sofcview.topology import homcloud_engine
from sofcview.topology.analysis import TopologyAnalysis
from sofcview.topology.features import features_of
from sofcview.topology.pattern import Pattern
from sofcview.topology.settings import PHASES, Preparation, Region, Scales, TopologySettings
from sofcview.topology.survey import Survey, survey
from sofcview.workflows.topology import pattern_of, shared_scales


@dataclass(frozen=True)
class _Measured:
    # By phase.
    surveys: dict[str, Survey]
    facts: dict[str, Any]
    preparation: str
    notices: dict[str, str]
    # Its pictures are kept only if figures are wanted.
    pattern: Pattern | None


def settings_from(options: Namespace) -> TopologySettings:
    if options.engine == "homcloud":
        homcloud_engine.require_installed()
    return TopologySettings(
        Preparation(options.binary, options.denoise, options.background, options.threshold),
        options.preset,
        options.engine,
        options.feature_size,
        options.scale,
        options.floor,
        options.sigma,
        options.weight,
        options.range0,
        options.range1,
    )


def run_topology(options: Namespace, progress: Progress) -> Outcome:
    settings, setup = settings_from(options), setup_from(options)
    phases = PHASES if options.phase == "both" else (options.phase,)
    region = Region(options.crop, read_mask(options.mask) if options.mask else None)
    if options.output is not None:
        _check_output(options, phases)
    elif options.also or options.figures:
        raise InputError("--also and --figures need -o DIR.")

    def measure(path: Path) -> _Measured | InputError:
        try:
            pattern = pattern_of(path, settings, setup.for_patterns(), region)
            surveys = {
                phase: survey(pattern, phase, settings, progress.muted()) for phase in phases
            }
        except InputError as error:
            return error
        width = surveys[phases[0]].width
        return _Measured(
            surveys,
            text.pattern_document(pattern),
            text.preparation_statement(pattern),
            pattern.notices(width.mean if width else None),
            pattern if options.output else None,
        )

    share = 0.2 if options.output else 1
    results = parallel_map(measure, options.images, progress.part(0, share, "Computing diagrams"))
    good = [result for result in results if isinstance(result, _Measured)]
    by_unit = {phase: shared_scales([m.surveys[phase] for m in good], settings) for phase in phases}
    entries, texts, analysed = [], [], []
    for path, result in zip(options.images, results, strict=True):
        if isinstance(result, InputError):
            entries.append({"file": str(path), "error": str(result)})
            continue
        scales = {phase: by_unit[phase][found.unit] for phase, found in result.surveys.items()}
        entries.append({"file": str(path), **_document(result, scales, options)})
        texts.append(f"{path}\n{_text(result, scales, options.pairs)}")
        if result.pattern is not None:
            pattern, surveys = result.pattern, result.surveys
            analysed.append(
                (
                    path,
                    [TopologyAnalysis(pattern, p, settings, surveys[p], scales[p]) for p in phases],
                )
            )
    if analysed:
        _save(analysed, region, options, progress.part(share, 1))
        texts.append(f"Wrote the tables, figures and reports to {options.output}.")
    warnings = [message for result in good for message in result.notices.values()]
    errors = [str(result) for result in results if isinstance(result, InputError)]
    return Outcome(entries, "\n\n".join(texts), warnings, errors)


def _check_output(options: Namespace, phases: tuple[str, ...]) -> None:
    # Matplotlib takes longer to load than an image to analyse.
    from sofcview.workflows.topology_exports import topology_files

    names = [path.name for path in options.images]
    for path in topology_files(options.output, names, phases, options.engine, options.also):
        require_not_source(path, [*options.images, *filter(None, [options.mask])])
        require_writable(path, options.overwrite)


def _save(
    analysed: list[tuple[Path, list[TopologyAnalysis]]],
    region: Region,
    options: Namespace,
    progress: Progress,
) -> None:
    from sofcview.cli.report import write_figures
    from sofcview.report.topology_commands import topology_command
    from sofcview.report.topology_report import topology_document
    from sofcview.workflows.topology_exports import image_stems, save_topology

    commands = [topology_command(own, path, region, options.mask) for path, own in analysed]
    analyses = [analysis for _, own in analysed for analysis in own]
    save_topology(
        analyses, options.output, options.overwrite, progress, also=options.also, commands=commands
    )
    stems = image_stems([path.name for path, _ in analysed])
    for (_, own), command, stem in zip(analysed, commands, stems, strict=True):
        write_figures(topology_document(own, command), options, progress.muted(), stem)


def _document(result: _Measured, scales: dict[str, Scales], options: Namespace) -> dict[str, Any]:
    first, *others = (
        {
            "phase": phase,
            **text.features_document(features_of(found, scales[phase])),
            "area_share": found.area_share,
            "scales": asdict(scales[phase]),
            **(text.pairs_document(found) if options.pairs else {}),
        }
        for phase, found in result.surveys.items()
    )
    warnings = [{"name": name, "message": message} for name, message in result.notices.items()]
    other = {"other_phase": others[0]} if others else {}
    return {**result.facts, "engine": options.engine, **first, **other, "warnings": warnings}


def _text(result: _Measured, scales: dict[str, Scales], with_pairs: bool) -> str:
    features = {phase: features_of(found, scales[phase]) for phase, found in result.surveys.items()}
    lines = [
        *([text.SIMULATED] if result.facts["simulated"] else []),
        table(text.feature_rows(features, next(iter(scales.values())).unit)),
        result.preparation,
        *(text.scales_statement(each, phase) for phase, each in scales.items()),
        text.comparability(next(iter(scales.values()))),
    ]
    for phase, found in result.surveys.items() if with_pairs else ():
        rows = [["Phase", "Degree", f"Birth ({found.unit})", f"Death ({found.unit})"]] + [
            [phase, str(diagram.degree), f"{birth:.6g}", f"{death:.6g}"]
            for diagram in found.diagrams
            for birth, death in diagram.finite_pairs
        ]
        lines.append(table(rows))
    return "\n".join(lines)
