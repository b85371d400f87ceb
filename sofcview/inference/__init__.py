"""From an image to a phase map and model parameters, with intervals."""
