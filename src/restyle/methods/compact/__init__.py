"""A small pretrained network that both tells a sentence's style and rewrites it."""
