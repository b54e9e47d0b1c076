"""Word spaces: distributional similarity between words."""
