"""Train for my microscope."""
