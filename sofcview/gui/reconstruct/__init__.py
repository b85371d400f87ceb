"""The Reconstruct workspace."""
