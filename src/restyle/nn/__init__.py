"""Neural building blocks and the one training loop."""
