"""Whole jobs, as the window, the command line and the API run them."""
