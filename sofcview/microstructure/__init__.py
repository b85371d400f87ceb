"""Stochastic 3D models of an anode."""
