"""Distillation, pruning and vocabulary trimming."""
