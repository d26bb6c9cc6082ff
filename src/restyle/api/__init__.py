"""Rewriting anyone's text with a model of any kind."""
