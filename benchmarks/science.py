"""From an image to its numbers: `science.py [predicting] [generating] [reconstructing]`."""

import tracemalloc
from functools import partial

import numpy as np
from scipy import ndimage
from timing import both_ways, command_seconds_and_gb, in_scratch, report, size, timed

import sofcview
from sofcview.descriptors.catalogue import PAPER_KEYS

ANODE = sofcview.Parameters.from_fractions(0.33, 0.3, 2, 1.8, 2, 1.8)


def plain_numpy_volume(side):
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


def picture(rows, columns, pixel_nm, seed=9):
    labels = sofcview.generate(ANODE, (1, rows, columns), pixel_nm, seed).labels[0]
    grey = ndimage.gaussian_filter(np.take([3e3, 14e3, 20e3], labels), 0.8)
    grey += np.random.default_rng(seed).normal(0, 600, grey.shape)
    return sofcview.Micrograph(
        grey.clip(0).astype(np.uint16), pixel_nm, brighter=sofcview.Phase.CERAMIC
    )


def image_file(folder, rows, columns, pixel_nm):
    path = folder / f"{rows}-{pixel_nm}.tif"
    sofcview.write_image(picture(size(rows, 280), size(columns, 280), size(pixel_nm, 50)), path)
    return path


def predicting(folder):
    small, large = image_file(folder, 400, 400, 50), image_file(folder, 1536, 2048, 30)
    sofcview.predict(sofcview.SAMPLE_IMAGE, model="paper")
    for what, path, model, target in [
        ("400²", small, "default", "0.3 s"),
        ("2048 x 1536", large, "default", "3 s"),
        ("2048 x 1536 at 10 nm", image_file(folder, 1536, 2048, 10), "default", "3 s"),
        ("ten times those pixels", image_file(folder, 4857, 6476, 30), "default", ""),
        ("400², by the model paper", sofcview.SAMPLE_IMAGE, "paper", ""),
    ]:
        both_ways(
            f"predict {what}",
            lambda path=path, model=model: sofcview.predict(path, model=model).volume_fraction,
            ("predict", path, "--model", model),
            target,
            repeats=3 if target else 1,
        )
    stroke = sofcview.BrushStroke("pore", ((20, 20), (30, 25)), 2)
    for what, path in (("400²", small), ("2048 x 1536", large)):
        both_ways(
            f"predict {what} with a stroke",
            partial(sofcview.predict, path, setup=sofcview.ImageSetup(strokes=(stroke,))),
            ("predict", path, "--stroke", "pore:2:20,20,30,25"),
            "5 s",
        )
        both_ways(
            f"profile of {what}",
            partial(sofcview.profile, path, ((0, 0), (0, 100))),
            ("profile", path, "--line", "0,0,0,100"),
        )


def generating(folder):
    model = ("--fractions", "pore=0.33,nickel=0.3", "--p", "2,1.8,2,1.8")
    sofcview.measure(sofcview.generate(ANODE, 16), only=PAPER_KEYS)
    for side, target in ((size(100, 20), ""), (size(400, 40), "6 s")):
        path = folder / f"{side}.tif"
        generate = partial(sofcview.generate, ANODE, side, seed=9)
        both_ways(f"generate {side}³", generate, ("generate", *model, "--size", side, "-o", path))
        both_ways(
            f"five descriptors of {side}³",
            partial(sofcview.measure, sofcview.read_volume(path), only=PAPER_KEYS),
            ("measure", path, "--only", ",".join(PAPER_KEYS)),
            target,
        )
    ours, plain = timed(generate)[1], timed(partial(plain_numpy_volume, side))[1]
    report(f"generate {side}³; plain NumPy", f"{ours:.2f} s; {plain:.1f} s", "4 times")
    tracemalloc.start()
    generate()
    report("  peak of its arrays", f"{tracemalloc.get_traced_memory()[1] / 1e9:.2f} GB", "2 GB")
    tracemalloc.stop()


def reconstructing(folder):
    small, large = image_file(folder, 400, 400, 50), image_file(folder, 1536, 2048, 30)
    for what, path in size((("400²", small), ("2048 x 1536", large)), (("tiny", small),)):
        _, seconds = timed(partial(sofcview.reconstruct, path, quick=True))
        report(f"reconstruct {what}, quick: API", f"{seconds:.1f} s")
        output = ("-o", folder / path.stem, *size((), ("--quick",)))
        seconds, peak_gb = command_seconds_and_gb("reconstruct", path, *output)
        report("  whole, with its files: command", f"{seconds:.1f} s, {peak_gb:.1f} GB")


if __name__ == "__main__":
    in_scratch(predicting, generating, reconstructing)
