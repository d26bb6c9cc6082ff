"""Building the default bundled model, and measuring it. `--help` lists the commands of this package."""
