"""Resumable batch jobs on Ray."""
