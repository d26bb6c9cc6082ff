"""Leaving out ratings and timings that are of other models than this run's."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from restyle.core.model_folder import folder_digest
from restyle.core.terminal import tell
from restyle.report.findings import Ratings, Speed
from restyle.report.ratings.key import text_digest
from restyle.report.ratings.outputs import as_rated, read_outputs


def current_ratings(ratings: Ratings | None, corpus: Path) -> Ratings | None:
    """Return the ratings if every system still writes what was rated. `corpus` is data/PROFILE/CORPUS."""
    if not ratings:
        return None
    advice = "To take them in, run `restyle ratings score` on a study of this run's outputs"
    if not ratings.rated:
        _left_out("ratings", "they do not say which outputs were rated", advice)
        return None
    has_seed = any((corpus / "outputs").glob(f"*-s{ratings.model_seed}.txt"))
    outputs = read_outputs(corpus, (), ratings.model_seed if has_seed else None)
    now = {
        system: text_digest(as_rated(lines.get(line, ""), outputs.tokenizer) for line in ratings.lines)
        for system, lines in outputs.systems.items()
    }
    if stale := [system for system, digest in ratings.rated.items() if now.get(system, digest) != digest]:
        _left_out("ratings", f"the outputs of {', '.join(stale)} have changed since", advice)
        return None
    return ratings


def current_speed(speed: Speed | None, models: Mapping[str, Iterable[Path]]) -> Speed | None:
    """Return the timings, unless a variant that was timed no longer has that very model among its `models`."""
    if not speed:
        return None
    advice = "To take them in, run `restyle bench` again"
    if not speed.models:
        _left_out("timings", "they do not say which models were timed", advice)
        return None
    timed = (name for name in speed.models if name in models)
    if stale := [name for name in timed if speed.models[name] not in map(folder_digest, models[name])]:
        _left_out("timings", f"the model of {', '.join(stale)} has changed since", advice)
        return None
    return speed


def _left_out(what: str, cause: str, advice: str) -> None:
    tell(f"warning: The report leaves out the {what}, because {cause}. {advice}.")
