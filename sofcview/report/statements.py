"""How one result was obtained, in the words that are kept with it."""

from typing import TYPE_CHECKING

from sofcview.report.image_facts import preparation_sentences

if TYPE_CHECKING:
    from sofcview.inference.prediction import Prediction
    from sofcview.inference.structures import FittedStructures


def solids_statement(prediction: "Prediction") -> str:
    if prediction.sections[0].came_segmented:
        return "The phases are as labelled by the user."
    stated = {section.micrograph.brighter for section in prediction.sections}
    source = "recorded in the file" if stated == {prediction.brighter} else "stated by the user"
    return f"The brighter solid is {prediction.brighter.key}, as {source}."


def image_statement(prediction: "Prediction", image: int) -> str:
    section, reading = prediction.sections[image], prediction.readings[image]
    micrograph = section.micrograph
    sentences = [*["It is simulated."] * micrograph.simulated, *preparation_sentences(micrograph)]
    if reading.seen_nm != section.pixel_nm:
        sentences.append(f"It was analysed at {reading.seen_nm:g} nm.")
    return f"{micrograph.name}: {' '.join(sentences)} {micrograph.origin}"


def _parameter_method(prediction: "Prediction") -> str:
    model = prediction.model
    fitted = (
        "The six parameters of the excursion-set model of arXiv:2510.20502 were fitted to the "
        "phases' area fractions and two-point statistics."
    )
    if prediction.sections[0].came_segmented:
        return fitted
    networks = (
        f"{len(model.networks)} convolutional networks (model '{model.name}'), "
        "trained on simulated backscatter images,"
    )
    if model.mapper is model:
        return (
            f"An ensemble of {networks} divided random cutouts into pore and two solids. {fitted}"
        )
    return (
        f"As in arXiv:2510.20502, {networks} gave the six parameters of that paper's excursion-set "
        "model, as the mean over eight random cutouts at 50 nm. The phase map is that of the model "
        f"'{model.mapper.name}', and no number comes from it."
    )


def structure_statement(fitted: "FittedStructures") -> str:
    """Which 3D model the image favours, and which was used."""
    used = f"The volume is of {fitted.used.title}"
    if not fitted.misfits:
        return f"{used}. With one solid, the image cannot check that model."
    misfits = ", ".join(f"{each.title} {misfit:.0f}" for each, misfit in fitted.misfits.items())
    verdict = (
        f"favours {fitted.favoured.title}"
        if fitted.favoured
        else "cannot decide between the 3D models"
    )
    if fitted.chosen is not None:
        used += ", as the user chose"
    elif fitted.follows_the_paper:
        used += ", as in the paper"
    spans = ", and the intervals span both models" if fitted.rival else ""
    usual = "a model's own sections give about 15"
    return f"The image {verdict} (misfit: {misfits}; {usual}). {used}{spans}."


def anisotropy_statement(fitted: "FittedStructures") -> str:
    found = fitted.anisotropy
    verdict = "anisotropic" if found.is_notable else "no notable anisotropy"
    return (
        f"Longest over shortest mean chord: {found.ratio:.2f}, at {found.degrees:.0f}° (chance "
        f"gives up to {found.chance_ratio:.2f}): {verdict}."
    )


def method_paragraphs(fitted: "FittedStructures") -> list[str]:
    """As `Statements.methods` holds them."""
    grains = (
        " A second model packs balls of the three phases, grows them until they meet and rounds "
        "them by threshold dynamics; it was fitted to 37 statistics of the phase map's shapes, "
        "which also decide between the two."
    )
    return [
        _parameter_method(fitted.prediction) + grains * bool(fitted.misfits),
        "Stereology takes areas from the boundaries that lines cross, and the TPB's length from "
        "the triple points. The model's values are measured on its volume, with paths along z, or "
        "without a volume are its closed forms. Areas, chords and the TPB of rough surfaces depend "
        "on the pixel and voxel sizes that are given with the descriptors.",
        "The intervals cover the limited field of view, the networks' errors, and the scatter "
        "between realisations and between the images given. Unless the image is just like the "
        "random fields, they also cover the 3D model's own error and how a real anode varies from "
        "place to place.",
    ]
