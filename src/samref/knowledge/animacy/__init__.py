"""The animacy lexicon, and mining it from text."""
