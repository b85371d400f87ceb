"""Speed of prediction, generation and the descriptors, through the API and the command line."""

import subprocess
import sys
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from scipy import ndimage
from timing import median_seconds, report

import sofcview
from sofcview.descriptors.catalogue import PAPER_KEYS

ANODE = sofcview.Parameters.from_fractions(0.33, 0.3, 2, 1.8, 2, 1.8)


def plain_numpy_volume(side=400):
    """The obvious way: three periodic float64 fields."""
    rng = np.random.default_rng(0)
    lags = np.minimum(np.arange(side), side - np.arange(side)) ** 2
    distance = np.sqrt(lags[:, None, None] + lags[:, None] + lags)

    def field():
        spectrum = np.fft.rfftn(np.exp(-((0.1 * distance) ** 1.8))).real.clip(0)
        noise = np.fft.rfftn(rng.standard_normal(distance.shape))
        return np.fft.irfftn(noise * np.sqrt(spectrum), distance.shape, axes=(0, 1, 2))

    is_nickel = field() ** 2 + field() ** 2 >= ANODE.lambda_z
    return np.where(is_nickel, 1, 2 * (field() < ANODE.lambda_y)).astype(np.uint8)


def picture(rows, columns, pixel_nm):
    labels = sofcview.generate(ANODE, (1, rows, columns), pixel_nm).labels[0]
    grey = ndimage.gaussian_filter(np.take([3e3, 14e3, 20e3], labels), 0.8)
    grey += np.random.default_rng(0).normal(0, 600, grey.shape)
    return sofcview.Micrograph(
        grey.clip(0).astype(np.uint16), pixel_nm, brighter=sofcview.Phase.CERAMIC
    )


def command_seconds(*arguments):
    command = [sys.executable, "-m", "sofcview", *map(str, arguments)]
    return median_seconds(lambda: subprocess.run(command, check=True, capture_output=True), 1)


def main(folder):
    for rows, columns, pixel_nm, target in [
        (400, 400, 50, "0.3 s"),
        (1536, 2048, 50, "3 s"),
        (1536, 2048, 10, "3 s"),
    ]:
        sofcview.write_image(
            picture(rows, columns, pixel_nm), path := folder / f"{rows}-{pixel_nm}.tif"
        )
        seconds = median_seconds(lambda path=path: sofcview.predict(path).parameters)
        report(f"predict {columns} x {rows} at {pixel_nm} nm", f"{seconds:.2f} s", target)
        report("  as a command", f"{command_seconds('predict', path):.2f} s")

    ours, plain = (
        median_seconds(lambda: sofcview.generate(ANODE, 400)),
        median_seconds(plain_numpy_volume, 1),
    )
    report(
        "generate 400³, against plain NumPy", f"{ours:.2f} s, {plain / ours:.1f} times", "4 times"
    )
    tracemalloc.start()
    volume = sofcview.generate(ANODE, 400)
    report("  peak of its arrays", f"{tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB", "2 GB")
    tracemalloc.stop()
    report(
        "five descriptors of 400³",
        f"{median_seconds(lambda: sofcview.measure(volume, only=PAPER_KEYS)):.2f} s",
        "6 s",
    )
    sofcview.write_volume(volume, folder / "400.tif")
    report(
        "  as a command",
        f"{command_seconds('measure', folder / '400.tif', '--only', ','.join(PAPER_KEYS)):.2f} s",
    )

    seconds = command_seconds("reconstruct", sofcview.SAMPLE_IMAGE, "-o", folder, "--overwrite")
    report("sofcview reconstruct, the sample, with its report", f"{seconds:.2f} s")
    report("sofcview info", f"{command_seconds('info', sofcview.SAMPLE_IMAGE):.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
