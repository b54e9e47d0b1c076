"""The memory-based (k-nearest neighbours) classifier, compatible with TiMBL."""
