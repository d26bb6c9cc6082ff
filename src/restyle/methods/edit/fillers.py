"""The phrases that each style has been seen to put between two words."""

from collections import Counter, defaultdict
from collections.abc import Callable

from restyle.methods.edit.cooccurrence import Sentences

Fillers = dict[str, list[str]]
"""By context, commonest first. A context is "LEFT RIGHT", with ^ and $ at the ends and * for any word."""

_KEPT = 12


def collect_fillers(sentences: Sentences, usable: Callable[[str], bool], pointed: Callable[[str], bool]) -> Fillers:
    """Phrases of one or two `usable` words, of which one at least is `pointed` toward the style."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        words = ["^", *sentence, "$"]
        marks = [False, *map(pointed, sentence), False]
        for start in range(1, len(words) - 1):
            for end in range(start + 1, min(start + 3, len(words))):
                if (marks[start] or marks[end - 1]) and usable(words[start]) and usable(words[end - 1]):
                    phrase, left, right = " ".join(words[start:end]), words[start - 1], words[end]
                    for context in (f"{left} {right}", f"{left} *", f"* {right}"):
                        seen[context][phrase] += 1
    kept = {
        context: [phrase for phrase, count in phrases.most_common(_KEPT // 2 if "*" in context else _KEPT) if count > 1]
        for context, phrases in seen.items()
    }
    return {context: phrases for context, phrases in kept.items() if phrases}


def fillers_between(fillers: Fillers, left: str, right: str) -> list[str]:
    """Those seen in just this context and, where they are few, those seen beside either word."""
    exact = fillers.get(f"{left} {right}", [])
    if len(exact) >= _KEPT // 2:
        return exact
    return [*exact, *fillers.get(f"{left} *", ()), *fillers.get(f"* {right}", ())]
