"""Anodes in 3D from one SEM image, and the topology of STEM images.

The names below are the Python API. Each loads on first use, which keeps start-up quick.
"""

from importlib import import_module
from typing import Any

from sofcview.core.version import __version__ as __version__

_MODULES = {
    "core.errors": ("Cancelled", "InputError", "UnsuitableImageError"),
    "core.estimate": ("Estimate",),
    "core.image_setup": ("BrushStroke", "ImageSetup"),
    "core.micrograph": ("Micrograph",),
    "core.phases": ("Phase",),
    "core.progress": ("Progress",),
    "core.resources": ("SAMPLE_IMAGE",),
    "core.settings": ("Settings",),
    "core.volume": ("Volume",),
    "descriptors.measure": ("Measurement", "measure"),
    "files.images": ("read_image", "write_image"),
    "files.volumes": ("read_volume", "write_volume"),
    "microstructure.excursion_model": ("Parameters", "generate"),
    "microstructure.grain_model": ("Grains", "generate_grains"),
    "sem.materials": ("CGO", "NICKEL", "NICKEL_OXIDE", "RESIN", "YSZ", "Material"),
    "sem.microscope": ("Microscope", "Specimen"),
    "topology.settings": ("Preparation", "Region", "TopologySettings"),
    "training.conditions": ("Conditions",),
    "training.order": ("Order",),
    "workflows.analyse": ("analyse",),
    "workflows.batch": ("batch", "open_project"),
    "workflows.compare": ("compare", "round_trip"),
    "workflows.export": ("export_volume", "save_phase_map"),
    "workflows.profile": ("profile", "save_profile"),
    "workflows.dataset": ("Dataset", "Plan", "make_dataset"),
    "workflows.evaluate": ("evaluate",),
    "workflows.train": ("train",),
    "workflows.dose": ("match_dose",),
    "workflows.setup": ("configure", "diagnose", "make_material"),
    "workflows.info": ("info",),
    "workflows.predict": ("predict",),
    "workflows.reconstruct": ("reconstruct", "save_reconstruction", "save_volume"),
    "workflows.reports": ("save_figures", "save_report", "write_report"),
    "workflows.simulate": ("simulate",),
    "workflows.study": ("run_study", "sample_study"),
    "workflows.topology": ("analyse_topology",),
    "workflows.topology_exports": ("save_study", "save_topology"),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'sofcview' has no attribute '{name}'")
    return getattr(import_module(f"sofcview.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
