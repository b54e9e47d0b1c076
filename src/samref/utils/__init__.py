"""Files, caches and threads. Nothing in here is specific to NLP."""
