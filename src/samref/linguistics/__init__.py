"""Read-only linguistic queries over a parsed `Document`, and mention types."""
