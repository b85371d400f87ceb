"""Results: every image of the project in one table."""
