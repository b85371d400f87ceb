"""How models are made and scored. Only this package imports torch."""
