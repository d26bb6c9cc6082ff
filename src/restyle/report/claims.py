"""The comparisons behind each paper's claims: as the paper describes its method, and with our additions."""

from typing import NamedTuple


class Comparison(NamedTuple):
    """The mean difference over pairs of variants, each given as (with, without)."""

    name: str
    setting: str
    pairs: list[tuple[str, str]]


def _switched(family: str, switch: str, variants: str) -> list[tuple[str, str]]:
    """Each variant that has the switch, with the one that lacks only that."""
    names = [f"{family}-{variant}" for variant in variants.split() if switch in variant.split("-")]
    return [(name, "-".join(part for part in name.split("-") if part != switch)) for name in names]


def _in_each(settings: dict[str, str], claims: dict[str, list[tuple[str, str]]]) -> list[Comparison]:
    """A setting's variants are known by the end of their names. `ar` has no lengths to choose among, so only one."""
    return [
        Comparison(name, setting, [(ours + end, theirs + end * (theirs != "ar")) for ours, theirs in pairs])
        for setting, end in settings.items()
        for name, pairs in claims.items()
    ]


_NAR = "kd cl id kd-cl kd-id cl-id kd-cl-id"
MA_LI = _in_each(
    {"no length cost": "-nocost", "as trained": ""},
    {
        "nar-kd against ar": [("nar-kd", "ar")],
        "nar-kd-cl against ar": [("nar-kd-cl", "ar")],
        "nar-kd-cl-id against ar": [("nar-kd-cl-id", "ar")],
        "distillation": _switched("nar", "kd", _NAR),
        "contrastive learning": _switched("nar", "cl", _NAR),
        "iterative decoding": _switched("nar", "id", _NAR),
        "nar-kd-cl-id against nar-kd-cl": [("nar-kd-cl-id", "nar-kd-cl")],
    },
)
FAN = _in_each(
    {"no additions": "-paper", "as trained": ""},
    {
        "C": _switched("latent", "c", "c s c-s"),
        "S": _switched("latent", "s", "c s c-s"),
        "C and S": [("latent-c-s", "latent")],
    },
)
