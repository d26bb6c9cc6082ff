"""`restyle train` and `restyle distill`: the methods' steps on a user's texts, within a time limit and without DVC."""
