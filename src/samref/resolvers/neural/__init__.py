"""The neural resolver: antecedent candidates, features and entity decoding."""
