"""Decoding the network's logits into tags, lemmas, trees, named entities and mentions."""
