"""How a reconstruction was obtained, in words."""

from sofcview.core.version import __version__
from sofcview.inference.prediction import Prediction, Section
from sofcview.inference.reconstruction import Reconstruction


def solids_statement(prediction: Prediction) -> str:
    if prediction.sections[0].came_segmented:
        return "The phases are as labelled by the user."
    stated = {section.micrograph.brighter for section in prediction.sections}
    source = "recorded in the file" if stated == {prediction.brighter} else "stated by the user"
    return f"The brighter solid is {prediction.brighter.key}, as {source}."


def image_statement(section: Section) -> str:
    micrograph = section.micrograph
    rows, columns = micrograph.analysed.shape
    parts = [
        f"{columns} × {rows} pixels of {section.pixel_nm:g} nm ({micrograph.pixel_size_source})"
    ]
    if micrograph.simulated:
        parts.insert(0, "simulated image")
    if micrograph.data_bar_rows:
        parts.append(f"a data bar of {micrograph.data_bar_rows} rows left out")
    if section.segmentation.binning > 1:
        parts.append(f"analysed at {section.binned_pixel_nm:g} nm")
    if not section.came_segmented:
        parts.append(f"{len(section.segmentation.cutouts)} cutouts")
    return f"{micrograph.name}: {'; '.join(parts)}. {micrograph.origin}"


def method_paragraphs(reconstruction: Reconstruction) -> list[str]:
    prediction = reconstruction.prediction
    networks = prediction.ensemble.networks
    phase_map = (
        f"An ensemble of {len(networks)} convolutional networks (model "
        f"'{prediction.ensemble.name}', SHA-256 {networks.checksum[:12]}), trained on simulated "
        "backscatter images, divided random cutouts into pore and two solids. "
    )
    return [
        f"Computed with sofcview {__version__}, seed {reconstruction.seed}. "
        f"{'' if prediction.sections[0].came_segmented else phase_map}"
        f"{solids_statement(prediction)} "
        "The six parameters of the excursion-set model of arXiv:2510.20502 were fitted to the "
        "phases' area fractions and two-point statistics. The volume is one realisation of that "
        "model, with the predicted fractions: it is statistically like the sample, and is not "
        "the structure beneath the image.",
        f"The descriptors were measured on {reconstruction.measured_on}, with tortuosity along z. "
        "Areas, chords and the TPB of rough surfaces depend on that voxel size. "
        + " ".join(
            f"{d.title}: {d.meaning[0].lower()}{d.meaning[1:]}" for d in reconstruction.descriptors
        ),
        "The 90 % intervals cover the limited field of view, the phase map's errors and the "
        "scatter between realisations, as calibrated on simulated images. They assume that the "
        "sample is isotropic and that the model describes it. A real anode's areas, chords, TPB "
        "and tortuosities rest on the model's shapes, and can lie outside their intervals.",
    ]
