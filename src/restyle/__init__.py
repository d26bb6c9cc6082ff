"""Unsupervised text style transfer."""
