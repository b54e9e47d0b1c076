"""Accuracy of the networks and the resolvers."""
