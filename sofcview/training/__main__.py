"""`python -m sofcview.training WORK MODEL` repeats the training of the shipped model."""

import argparse
from dataclasses import fields
from pathlib import Path

from sofcview.training.recipe import Recipe, make_model

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m sofcview.training", description=__doc__)
    parser.add_argument("work", type=Path, help="folder for simulated images and checkpoints")
    parser.add_argument("model", type=Path, help="folder for the finished model")
    for field in fields(Recipe):
        parser.add_argument(f"--{field.name.replace('_', '-')}", type=int, default=field.default)
    options = vars(parser.parse_args())
    work, model = options.pop("work"), options.pop("model")
    make_model(Recipe(**options), work, model)
