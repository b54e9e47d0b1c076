"""Prepositional phrase attachment."""
