"""What `restyle train` found out about a model, which it saves in the model's folder."""

from pathlib import Path

from pydantic import Field

from restyle.core.schema import Schema, parse
from restyle.store.atomic import read_json, write_json
from restyle.store.model_folder import reading

_FILE = "training.json"


class TrainingFindings(Schema):
    faults: list[str] = Field(default_factory=list)
    """Why its verdict was "not fit to use". A model that passed has none."""
    opinion: bool = False
    """Whether its styles differ in what they affirm and deny, as praise and blame do."""

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, self.model_dump())

    @classmethod
    def load(cls, folder: Path) -> "TrainingFindings":
        """A model from the pipeline, or a bundled one, has none."""
        if not (folder / _FILE).exists():
            return cls()
        with reading(folder, ValueError, file=_FILE):
            return parse(cls, read_json(folder / _FILE), str(folder / _FILE))
