"""Surfaces and lines of a volume, for drawing."""
