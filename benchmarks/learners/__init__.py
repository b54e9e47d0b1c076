"""The memory-based learner compared with TiMBL."""
