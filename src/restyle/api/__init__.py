"""Rewriting anyone's text with a model of any kind."""

MOST_ALTERNATIVES = 10
"""It stands here so that the command line can check its option before it imports any model."""
