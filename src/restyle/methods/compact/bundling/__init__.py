"""Building the default bundled model, and measuring it. `--help` lists the commands of this package."""

from pathlib import Path

DATA = Path(__file__).parents[5] / "bundling" / "default"
"""The model's training text and grades are in a checkout, and are not installed."""
