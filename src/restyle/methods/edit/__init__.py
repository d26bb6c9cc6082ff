"""The edit model: a search teacher, distilled into a tagger that rewrites in one pass."""
