"""One paragraph, for a paper, on how any number of results were obtained."""

import re
from collections.abc import Collection, Iterable, Sequence

from sofcview.descriptors.catalogue import DESCRIPTORS, M_FACTOR, TORTUOSITY_FACTOR
from sofcview.projects.result import Level, Result

_MODELS = {"fields": "the excursion-set model", "grains": "a model of sintered grains"}
_WAYS = {
    "stereology": "Stereology on the phase map gave the",
    "model": "The 3D model gave the",
    "stereology and model": "Stereology and the 3D model together gave the",
}
_EITHER_WAY = "Stereology or the fitted 3D model, depending on the image, gave the"


def listed(words: Iterable[str]) -> str:
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def anode_paragraph(results: Sequence[Result], what: str = "The microstructure") -> str:
    sentences = [
        f"{what} was estimated from {_material(results)}.",
        *dict.fromkeys(part for result in results for part in _fitting(result)),
        _sources(results),
        _volumes([result for result in results if result.level > Level.SECTION]),
        transport_sentence({key for result in results for key in result.sources}),
        "Intervals are at the 90 % level, and assume that the sample is isotropic.",
    ]
    if any(result.pores_only for result in results):
        sentences.append("Where the solids could not be told apart, only the pores are described.")
    if any(result.anyway_reasons for result in results):
        sentences.append("The program's check of suitability was overruled.")
    return " ".join(filter(None, sentences))


def transport_sentence(keys: Collection[str]) -> str:
    parts = {
        TORTUOSITY_FACTOR.key: "Tortuosity factors come from steady-state diffusion between two "
        "faces at fixed values, as in TauFactor [@taufactor].",
        M_FACTOR.key: "The M-factor is that of Stenzel et al. [@m_factor].",
    }
    return " ".join(sentence for key, sentence in parts.items() if key in keys)


def _material(results: Sequence[Result]) -> str:
    kinds: dict[str, set[str]] = {}
    for result in results:
        kind = "segmented section" if result.recipe.labels else "SEM image"
        own = kinds.setdefault("simulated " * result.simulated + kind, set())
        own.update(image.sha256 for image in result.recipe.images)
    sizes_nm = [image.pixel_nm for result in results for image in result.images]
    size = " to ".join(dict.fromkeys(f"{end(sizes_nm):.4g}" for end in (min, max)))
    images = listed(counted(len(checksums), kind) for kind, checksums in kinds.items())
    return (
        f"{images}, with pixels of {size} nm, using sofcview {listed(r.version for r in results)}"
    )


def _fitting(result: Result) -> list[str]:
    """Sentence by sentence, so that what several results share is said once."""
    words = result.statements.methods[0].replace("arXiv:2510.20502", "ref. [@anode]")
    return [f"{sentence}." for sentence in words.removesuffix(".").split(". ")]


def _sources(results: Sequence[Result]) -> str:
    by_way: dict[str, list[str]] = {}
    for key, descriptor in DESCRIPTORS.items():
        if sources := {result.sources[key] for result in results if key in result.sources}:
            way = _WAYS[sources.pop()] if len(sources) == 1 else _EITHER_WAY
            title = re.sub("^[A-Z][a-z]", lambda start: start[0].lower(), descriptor.title)
            by_way.setdefault(way, []).append(title)
    return " ".join(f"{way} {listed(titles)}." for way, titles in by_way.items())


def _volumes(results: Sequence[Result]) -> str:
    if not results:
        return "No 3D volume was measured."
    seeds = listed(str(result.recipe.choices.seed) for result in results)
    return (
        f"Volumes were drawn from {listed(_MODELS[r.structure] for r in results)} (seed {seeds}); "
        "they are statistically like the sample, and are not the structure beneath the image."
    )
