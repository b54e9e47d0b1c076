"""Samref's own JSON format."""
