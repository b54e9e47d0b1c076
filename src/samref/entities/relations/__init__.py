"""Predicting relations other than identity: split antecedents and bridging."""
