"""Opening labelled volumes and sections."""
