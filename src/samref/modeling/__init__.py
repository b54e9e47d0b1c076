"""The network in torch, for training, export and inference on a GPU."""
