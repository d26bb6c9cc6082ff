"""`restyle train`: from a user's texts to a model folder, within a time limit and without DVC."""
