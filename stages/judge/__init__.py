"""The stages that train and measure the tuned judge. bundling/dvc.yaml runs them, on the files in this folder:"""

from pathlib import Path

DATA = Path("bundling", "judge")
