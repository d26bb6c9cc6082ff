"""Tokens, vocabularies and BLEU."""
