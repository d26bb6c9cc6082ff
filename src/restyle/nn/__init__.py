"""Neural layers, n-gram models, pretrained networks and the one training loop."""
