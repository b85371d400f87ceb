import os
import subprocess
import sys


def test_onnx_runtime_keeps_no_record_of_the_user(tmp_path):
    script = (
        "from sofcview.files.model_folders import find_model;"
        "from sofcview.inference.networks import Networks;"
        "assert len(Networks(find_model('default')))"
    )
    places = ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "CI"))}
    environment |= dict.fromkeys(places, str(tmp_path))
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert list(tmp_path.iterdir()) == []
