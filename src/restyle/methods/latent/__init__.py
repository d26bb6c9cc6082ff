"""Fan, Li and Wei (2022), Gradient-guided Unsupervised Text Style Transfer via Contrastive Learning."""
