import json
import os
import subprocess
import sys
import zipfile

from support import ROOT


def test_the_wheel_alone_predicts_the_bundled_sample(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site" / "sofcview" / "docs" / "tutorial.md").exists()
    script = (
        "import sofcview; from sofcview.cli.main import main;"
        "main(['predict', str(sofcview.SAMPLE_IMAGE), '--json'])"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    (entry,) = json.loads(output)
    assert entry["file"].startswith(str(tmp_path))
    # The sample is a realisation with 33 % pores.
    assert entry["volume_fraction"]["pore"]["low"] < 0.33 < entry["volume_fraction"]["pore"]["high"]
