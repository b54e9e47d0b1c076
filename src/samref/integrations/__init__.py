"""Integrations with spaCy, HTTP clients and Ray. Each requires its own extra."""
