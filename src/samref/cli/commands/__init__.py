"""The commands, in modules that are named after them."""
