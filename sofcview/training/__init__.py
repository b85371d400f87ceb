"""How the shipped model is made. Only this package imports torch."""
