"""Training and exporting the network."""
