"""Rule-based tokenization, sentence splitting and quotation detection."""
