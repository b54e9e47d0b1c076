"""Accuracy of the knowledge modules."""
