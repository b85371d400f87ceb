"""Simulation of backscatter images."""
