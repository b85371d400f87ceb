"""How a reconstruction was obtained, in words."""

from sofcview.core.version import __version__
from sofcview.inference.prediction import Prediction
from sofcview.inference.reconstruction import Reconstruction


def solids_statement(prediction: Prediction) -> str:
    if prediction.sections[0].came_segmented:
        return "The phases are as labelled by the user."
    stated = {section.micrograph.brighter for section in prediction.sections}
    source = "recorded in the file" if stated == {prediction.brighter} else "stated by the user"
    return f"The brighter solid is {prediction.brighter.key}, as {source}."


def image_statement(prediction: Prediction, image: int) -> str:
    section, reading = prediction.sections[image], prediction.readings[image]
    micrograph = section.micrograph
    rows, columns = micrograph.analysed.shape
    parts = [
        f"{columns} × {rows} pixels of {section.pixel_nm:g} nm ({micrograph.pixel_size_source})"
    ]
    if micrograph.simulated:
        parts.insert(0, "simulated image")
    if micrograph.data_bar_rows:
        parts.append(f"a data bar of {micrograph.data_bar_rows} rows left out")
    if reading.seen_nm != section.pixel_nm:
        parts.append(f"analysed at {reading.seen_nm:g} nm")
    if not section.came_segmented:
        parts.append(f"{len(reading.squares)} cutouts")
    return f"{micrograph.name}: {'; '.join(parts)}. {micrograph.origin}"


def _parameter_method(prediction: Prediction) -> str:
    model = prediction.model
    fitted = (
        "The six parameters of the excursion-set model of arXiv:2510.20502 were fitted to the "
        "phases' area fractions and two-point statistics."
    )
    if prediction.sections[0].came_segmented:
        return fitted
    networks = (
        f"{len(model.networks)} convolutional networks (model '{model.name}', SHA-256 "
        f"{model.networks.checksum[:12]}), trained on simulated backscatter images,"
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


def method_paragraphs(reconstruction: Reconstruction) -> list[str]:
    prediction = reconstruction.prediction
    return [
        f"Computed with sofcview {__version__}, seed {reconstruction.seed}. "
        f"{solids_statement(prediction)} {_parameter_method(prediction)} "
        "The volume is one realisation of that model, with the predicted fractions: it is "
        "statistically like the sample, and is not the structure beneath the image.",
        f"The descriptors were measured on {reconstruction.measured_on}, with tortuosity along z. "
        "Areas, chords and the TPB of rough surfaces depend on that voxel size. "
        + " ".join(
            f"{d.title}: {d.meaning[0].lower()}{d.meaning[1:]}" for d in reconstruction.descriptors
        ),
        "The 90 % intervals cover the limited field of view, the networks' errors, and the scatter "
        "between realisations and between the images given, as calibrated on simulated images. "
        "They assume that the "
        "sample is isotropic and that the model describes it. A real anode's areas, chords, TPB "
        "and tortuosities rest on the model's shapes, and can lie outside their intervals.",
    ]
