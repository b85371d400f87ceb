"""The self-test, and the program that packaging/build.py made, where it has been run."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from support import ROOT

from sofcview.workflows import self_test

BUILT = ROOT / "dist" / "sofcview"


def test_the_self_test_passes_from_source(cli, small_volumes):
    status, document, _ = cli("selftest")
    assert [each for each in document["findings"] if not each["works"]] == []
    assert status == 0


def test_a_failed_check_is_named_and_the_others_still_run(cli, monkeypatch):
    checks = {"Broken": lambda _: 1 / 0, "Open a TIFF": self_test.CHECKS["Open a TIFF"]}
    monkeypatch.setattr(self_test, "CHECKS", checks)
    status, document, err = cli("selftest")
    assert [each["works"] for each in document["findings"]] == [False, True]
    assert (status, "failed at: Broken." in err) == (2, True)


@pytest.mark.skipif(
    sys.platform != "linux" or not BUILT.exists(), reason="needs a run of packaging/build.py"
)
def test_the_built_program_needs_no_python_no_writing_and_no_compiling():
    # Root may write anywhere.
    user = "nobody" if os.geteuid() == 0 else None
    subprocess.run(["chmod", "-R", "a-w", BUILT], check=True)
    try:
        with TemporaryDirectory() as home:
            Path(home).chmod(0o777)
            environment = {"HOME": home, "PATH": "", "QT_QPA_PLATFORM": "offscreen"}
            output = subprocess.check_output(
                [BUILT / "sofcview", "selftest", "--json"], env=environment, cwd=home, user=user
            )
            used = {path.name for path in Path(home).rglob("*.nbc")}
    finally:
        subprocess.run(["chmod", "-R", "u+w", BUILT], check=True)
    assert "from the installer" in json.loads(output)["system"]
    assert used == {path.name for path in BUILT.rglob("*.nbc")} != set()
