"""`restyle.score` and `restyle score`: anyone's outputs, with no pipeline."""
