"""Named entity types, gazetteers, first-name gender and acronyms."""
