"""Training data and optimisers for `recipes.train_relations`."""
