"""Geometrical descriptors of a labelled volume."""
