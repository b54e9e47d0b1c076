"""Nøklestad's pronoun resolver."""
