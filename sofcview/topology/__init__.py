"""Persistent homology of two-phase patterns: preparation, diagrams, features and statistics."""
