"""Scripts and configs that rebuild the bundled models."""
