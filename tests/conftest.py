import json

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image
from support import picture_of, section

from sofcview.cli.main import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def anode_png(tmp_path):
    """Ceramic is the brighter solid, and the pixels are 50 nm; the file says neither."""
    path = tmp_path / "anode.png"
    Image.fromarray(picture_of(section())).save(path)
    return path


@pytest.fixture
def cli(capsys):
    """Runs a command with --json; gives its status, its document and its standard error."""

    def run(*arguments):
        try:
            status = main([*map(str, arguments), "--json"])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return status, json.loads(out, parse_constant=pytest.fail) if out else None, err

    return run
