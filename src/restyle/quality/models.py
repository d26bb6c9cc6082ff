"""The pretrained judges of the four columns, each fixed to one commit. No method may train from one of them."""

from typing import NamedTuple


class Model(NamedTuple):
    name: str
    """On huggingface.co."""
    revision: str
    vocabulary: str = "tokenizer.json"
    """`vocab.txt` where an uncased BERT comes with only that."""

    def __str__(self) -> str:
        return f"{self.name.partition('/')[2]}@{self.revision[:8]}"


READER = Model("cross-encoder/nli-deberta-v3-base", "6c749ce3425cd33b46d187e45b92bbf96ee12ec7")
SIMILARITY = Model("cross-encoder/stsb-roberta-base", "d576534b67143e2c70ee9966d7fdbf5835728d13")
TOXICITY = Model("unitary/toxic-bert", "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94", "vocab.txt")

JUDGES = (READER, SIMILARITY, TOXICITY)
