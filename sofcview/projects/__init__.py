"""What the user has said and what was found, as plain records, and the file that keeps them."""
