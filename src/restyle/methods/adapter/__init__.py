"""A pretrained T5 with a small adapter, which labels a sentence, rewrites it, and checks the rewrite."""
