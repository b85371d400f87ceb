"""The optional parts, and how to get one."""

from importlib.util import find_spec

from sofcview.core.resources import IS_FROZEN

# Each extra of pyproject.toml that users may want, with the modules that show it to be there.
EXTRAS = {
    "train": ("torch", "onnx", "onnxscript"),
    "paper": ("timm",),
    "cuda": ("cupy",),
    "homcloud": ("homcloud",),
    "cluster": ("distributed",),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def how_to_get(extra: str) -> str:
    command = f'pip install -e ".[{extra}]"'
    if IS_FROZEN:
        return (
            f"The installer leaves it out. Install sofcview from its source with Python, with "
            f"{command}; Help > Manual > Installing has the steps."
        )
    return f"In sofcview's folder, with its Python environment active, run: {command}"
