"""The 3D microstructure of a fuel-cell anode from one SEM image."""
