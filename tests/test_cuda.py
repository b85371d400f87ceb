"""Without a device, the kernel is run in Numba's simulator and compiled to PTX."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from support import ANODE

from sofcview import generate, simulate
from sofcview.core.gpu import gpu_problem
from sofcview.microstructure import gaussian_field
from sofcview.sem.backscatter import transport_gpu_problem

SET_UP = """
import numpy as np
from numba import cuda, typeof
from sofcview import Microscope, Specimen, Volume
from sofcview.core.progress import SILENT
from sofcview.sem import cuda_exposure
from sofcview.sem.backscatter import counts_by_phase
from sofcview.sem.scene import build_detector, build_scene
job = Volume(np.random.default_rng(0).integers(0, 3, (9, 7, 11)), 80.0), Specimen(), Microscope()
"""
needs_numba_cuda = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="needs numba-cuda")


def run(script, **environment):
    command = [sys.executable, "-c", SET_UP + script]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@needs_numba_cuda
def test_the_simulated_device_gives_the_cpus_counts():
    script = """
# The simulator calls the CPU's build of each device function, which takes host arrays.
cuda_exposure._to_device = lambda scene: scene
cuda_exposure._ELECTRONS_PER_LAUNCH = 70 * 1400
on_cpu, on_gpu = (counts_by_phase(*job, on_gpu=choice) for choice in (False, True))
print(on_cpu.sum() > 0, np.array_equal(on_cpu, on_gpu))
"""
    assert run(script, NUMBA_ENABLE_CUDASIM="1").split() == ["True", "True"]


@needs_numba_cuda
def test_the_kernel_compiles_to_ptx():
    script = """
# numba-cuda asks the device for its compute capability even when told it.
from types import SimpleNamespace
from numba.cuda import dispatcher
dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=(8, 0))
scene, detector = build_scene(*job, True, SILENT), build_detector(job[2])
arguments = scene, detector, 1400, 0, np.arange(4), np.zeros((3, 4), np.int32)
signature = tuple(map(typeof, arguments))
print(cuda.compile_ptx(cuda_exposure.expose_kernel, signature, cc=(8, 0))[0])
"""
    ptx = run(script)
    assert ".entry" in ptx
    assert ".extern .func" not in ptx


def test_asking_for_a_missing_gpu_falls_back_with_a_notice():
    if transport_gpu_problem() is None:
        pytest.skip("this computer has a GPU")
    volume, notices = generate(ANODE, 8), []
    image = simulate(volume, engine="cuda", on_notice=notices.append)
    assert np.array_equal(image.pixels, simulate(volume, engine="cpu").pixels)
    assert "CPU ran" in notices[0]
    assert "(cpu)" in image.origin


def test_a_real_device_agrees_with_the_cpu():
    if gpu_problem(lambda: True) is not None:
        pytest.skip("needs a CUDA device and the extra 'cuda'")
    assert transport_gpu_problem() is None
    assert gpu_problem(gaussian_field._gpu_agrees) is None
