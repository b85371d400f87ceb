"""The Topology workspace."""
