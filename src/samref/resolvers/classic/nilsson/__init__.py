"""Nilsson's mention-pair resolver."""
