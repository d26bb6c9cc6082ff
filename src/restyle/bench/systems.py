"""Which models to measure, and opening each as one function from texts to texts."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.api.model import method_of
from restyle.core.errors import RestyleError
from restyle.core.model_folder import model_kind, reporting_damage
from restyle.core.params import Params, parse
from restyle.core.storage import read_json
from restyle.data.corpus import CorpusInfo
from restyle.methods import method_of_kind

PEER_KIND, REMOTE_KIND = "ctranslate2", "llm"
CONVERTED_KIND = "converted"
"""A system in another engine that, unlike a bare peer, splits sentences and restores case as ours do."""
GENERATOR_KIND = "generator"
NOT_OURS = (PEER_KIND, CONVERTED_KIND, GENERATOR_KIND, REMOTE_KIND)
EQUAL_PEER = "ar-ctranslate2-text"
PEERS = {"ar-ctranslate2": "int8", "ar-ctranslate2-float32": "float32", EQUAL_PEER: "int8"}
"""The conversions of `ar`, each with its precision."""
GENERATORS = {"default-generator": None, "default-ctranslate2": 1, "default-ctranslate2-beam4": 4}
"""The default model's generator alone: in our engine, and in CTranslate2 with a beam of this width."""
ONE_LENGTH, IN_TORCH = NAR_COPIES = "nar-b0", "nar-torch"

Transfer = Callable[[list[str]], list[str]]


class System(NamedTuple):
    name: str
    kind: str
    folder: str

    @property
    def on_gpu(self) -> bool:
        return bool((method := method_of_kind(self.kind)) and method.on_gpu)


def built_models(corpus: str | None) -> list[Path]:
    """Find the first seed's models of `corpus` in the active profile, by default of the first corpus with any."""
    if corpus is None and not Path("params.yaml").is_file():
        return []
    params = Params.load()
    profile, grid, seed = params.value("profile"), params.value("grid.corpora"), params.value("grid.seeds")[0]
    for name in grid if corpus is None else [corpus]:
        folders = (Path("data", profile, name, "models", f"{variant}-s{seed}") for variant in grid.get(name, []))
        if built := [folder for folder in folders if folder.is_dir()]:
            return built
    if corpus is None:
        return []
    raise RestyleError(
        f"The profile {profile} has no built model of '{corpus}'. Its corpora are {', '.join(grid)}: "
        "build one with `make`, or name model folders."
    )


def name_systems(folders: Sequence[Path]) -> list[System]:
    """Name each system for its folder, less the seed, or by its whole path where two would have one name."""
    folders = list(dict.fromkeys(folders))
    names = [re.sub(r"-s\d+$", "", folder.resolve().name) for folder in folders]
    systems = []
    for name, folder in zip(names, folders, strict=True):
        method_of(folder)  # It refuses a model that does not rewrite text.
        name = name if [*names, *PEERS, *GENERATORS, IN_TORCH].count(name) == 1 else str(folder.resolve())
        systems.append(System(name, model_kind(folder), str(folder)))
    return systems


def corpus_of(system: System) -> CorpusInfo:
    with reporting_damage(Path(system.folder), KeyError):
        return parse(CorpusInfo, read_json(file := Path(system.folder, "model.json"))["corpus"], str(file))


def is_autoregressive(system: System) -> bool:
    with reporting_damage(Path(system.folder), KeyError):
        return system.kind == "nar" and read_json(Path(system.folder, "model.json"))["settings"]["autoregressive"]


def conversion(name: str, folder: str) -> System:
    kind = GENERATOR_KIND if name in GENERATORS else CONVERTED_KIND if name == EQUAL_PEER else PEER_KIND
    return System(name, kind, folder)


def size_on_disk(system: System) -> int:
    return sum(file.stat().st_size for file in Path(system.folder).rglob("*") if file.is_file())


def open_system(system: System, to: str, device: str = "cpu", threads: int = 1) -> Transfer:
    """Open a system to time. A bare peer gives whole batches to its threads, and the others to processes."""
    from restyle.api.model import load
    from restyle.bench.engines import ConvertedModel, Peer

    path = Path(system.folder)
    if system.kind == PEER_KIND:
        peer = Peer(path, threads)
        return lambda texts: peer.transfer(texts, to)
    if system.kind == GENERATOR_KIND:
        from restyle.bench.generators import open_generator

        model = open_generator(path)
    else:
        model = ConvertedModel(path, threads) if system.kind == CONVERTED_KIND else load(path, device, threads)
    # Its outputs are text, so a GPU has finished by the time that it returns.
    return lambda texts: model.transfer(texts, to)
