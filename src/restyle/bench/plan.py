"""From the command's options to the systems and the text of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.api.model import BUNDLED, model_folder
from restyle.bench.systems import (
    EXPORTS,
    ONE_LENGTH,
    PEERS,
    System,
    built_models,
    corpus_of,
    is_autoregressive,
    name_systems,
)
from restyle.bench.workload import Workload, from_corpus, from_file, from_grammar
from restyle.core.errors import RestyleError, style_index


class Plan(NamedTuple):
    corpus: str
    systems: list[System]
    peers: list[str]
    peer_source: System | None
    """The `ar` model that the peers are made from."""
    to: str
    workload: Workload
    nar: System | None = None
    """The model to time with one length as well."""
    exports: Sequence[str] = ()
    export_source: System | None = None


def make_plan(
    folders: Sequence[Path] = (),
    corpus: str | None = None,
    only: Sequence[str] = (),
    text: Path | None = None,
    encoding: str = "utf-8",
    to: str | None = None,
) -> Plan:
    """Without `folders`, the active profile's models, or else the bundled one. `only` picks systems by name."""
    folders = list(map(model_folder, folders)) or built_models(corpus)
    systems = name_systems(folders) or [System("edit", "edit", str(BUNDLED))]
    peer_source = next(filter(is_autoregressive, systems), None)
    peers = list(PEERS) if peer_source else []
    nar = next((system for system in systems if system.name == system.kind == "nar"), None)
    names, exports = [system.name for system in systems], list(EXPORTS) if nar else []
    derived = [ONE_LENGTH] if nar and ONE_LENGTH not in names else []
    known = [*names, *peers, *exports, *derived]
    if unknown := [name for name in only if name not in known]:
        raise RestyleError(f"Unknown system '{unknown[0]}'. Choose from: {', '.join(known)}.")

    info, home = corpus_of(systems[0]), Path(systems[0].folder).resolve().parent.parent
    to = info.styles[-1] if to is None else to
    for system in systems:
        style_index(corpus_of(system).styles, to)
    in_pipeline = (home / "text/corpus.json").is_file()
    if text:
        workload = from_file(text, encoding, info.tokenizer)
    else:
        workload = from_corpus(home / "text", to, info.tokenizer) if in_pipeline else from_grammar(to, info.tokenizer)
    return Plan(
        corpus or (home.name if in_pipeline else "models" if folders else "bundled"),
        [system for system in systems if system.name in (only or known)],
        [peer for peer in peers if peer in (only or known)],
        peer_source,
        to,
        workload,
        nar if derived and ONE_LENGTH in (only or known) else None,
        [export for export in exports if export in (only or known)],
        nar,
    )
