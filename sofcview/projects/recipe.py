"""All that a result depends on, from which it can be made again."""

import hashlib
from dataclasses import dataclass, field, replace

from sofcview.core.image_setup import ImageSetup
from sofcview.microstructure.choices import VolumeChoices
from sofcview.projects.encoding import decode, encode


@dataclass(frozen=True)
class ImageInput:
    name: str
    # Where it was when the result was made. `None` for an image that was never a file.
    path: str | None
    # Of the file, or of such an image's pixels.
    sha256: str
    # Of the files beside it that hold its pixel size or its data.
    beside_sha256: str | None = None
    setup: ImageSetup = field(default_factory=ImageSetup)


@dataclass(frozen=True)
class Recipe:
    images: tuple[ImageInput, ...]
    model: str
    model_sha256: str
    # As the user said. A file that names its own brighter solid wins, unless this overrules it.
    brighter: str | None = None
    overrules_files: bool = False
    # By phase, for sections that are already segmented.
    labels: tuple[tuple[str, float], ...] | None = None
    anyway: bool = False
    # Images that only lend their strokes.
    painted: tuple[ImageInput, ...] = ()
    shares_strokes: bool = True
    cutout_seed: int = 0
    choices: VolumeChoices = field(default_factory=VolumeChoices)

    @property
    def key(self) -> str:
        """The same for the same inputs, whatever their files are now called."""
        placeless = replace(
            self,
            images=tuple(replace(each, name="", path=None) for each in self.images),
            painted=tuple(replace(each, name="", path=None) for each in self.painted),
        )
        # Decoding turns 50 into 50.0, so that both spell alike.
        tidied = decode(encode(placeless), Recipe)
        return hashlib.sha256(encode(tidied)).hexdigest()
