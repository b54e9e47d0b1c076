"""Text extraction from documents, tables and subtitles. Libraries are imported lazily."""
