"""CoNLL-U, with CorefUD's coreference annotation."""
