"""Breaking a sentence in one spot, at random, to make examples for the fluency judge."""

import random
from collections import defaultdict
from collections.abc import Sequence

KINDS = ("drop", "insert", "repeat", "swap", "cut", "splice", "inflect", "follow", "precede", "between", "append")
_STEM = 4


class Breaker:
    """New words come from `sentences`, mostly from places like the one that they go to, so the fault is not glaring."""

    def __init__(self, sentences: Sequence[Sequence[str]], seed: int) -> None:
        self.sentences, self.random = sentences, random.Random(seed)
        self.words = [word for words in sentences for word in words if word.isalpha()]
        self.after, self.before, self.forms = (defaultdict[str, list[str]](list) for _ in range(3))
        self.between = defaultdict[tuple[str, str], list[str]](list)
        for words in sentences:
            for left, word, right in zip(["", *words], words, words[1:], strict=False):
                if word.isalpha():
                    self.after[left].append(word)
                    self.before[right].append(word)
                    self.between[left, right].append(word)
                    self.forms[word[:_STEM]].append(word)

    def broken(self, words: Sequence[str], kind: str) -> list[str]:
        """`words`, whose last is a mark, with one fault. Some come out harmless, or unchanged."""
        choose = self.random.choice
        place = choose([place for place, word in enumerate(words[:-1]) if word.isalpha()])
        head, word, tail = list(words[:place]), words[place], list(words[place + 1 :])
        left, other = head[-1] if head else "", choose(self.sentences)
        phrase = list(other[self.random.randrange(len(other) - 1) : -1])

        def another(words: list[str]) -> str:
            return choose([one for one in words if one != word] or self.words)

        match kind:
            case "drop":
                return head + tail[choose([0, 0, 0, 1]) if len(tail) > 1 else 0 :]
            case "insert":
                return [*head, choose([choose(self.words), another(self.after[left])]), word, *tail]
            case "repeat":
                return [*head, word, *head[len(head) - choose([0, 0, 1, 2]) :], word, *tail]
            case "swap":
                return [*head, tail[0], word, *tail[1:]]
            case "cut":
                return [*head, word, words[-1]]
            case "splice":
                return [*head, *phrase[: choose([2, 3, 4])], *tail[choose([0, 0, 1]) if len(tail) > 1 else 0 :]]
            case "append":
                return [*words[: len(words) - choose([0, 1])], *self.random.sample(self.words, choose([1, 2, 3]))]
        like = {
            "inflect": self.forms[word[:_STEM]],
            "follow": self.after[left],
            "precede": self.before[tail[0]],
            "between": self.between[left, tail[0]],
        }
        return [*head, another(like[kind]), *tail]
