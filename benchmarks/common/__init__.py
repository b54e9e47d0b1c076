"""Corpora, samples, goals and timing, shared by the benchmarks."""
