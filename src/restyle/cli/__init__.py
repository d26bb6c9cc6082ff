"""The restyle command."""
