"""Running the user's own copy of Nebula, the simulator of the paper."""
