"""The stages that train and measure the default model. bundling/dvc.yaml runs them, on the files in this folder:"""

from pathlib import Path

DATA = Path("bundling", "default")
