"""The pretrained judges of the four columns, each fixed to one commit. No method may train from one of them."""

from restyle.nn.settings import PretrainedModel


class JudgeCheckpoint(PretrainedModel):
    vocabulary: str = "tokenizer.json"

    @property
    def files(self) -> list[str]:
        return ["config.json", self.vocabulary, "model.safetensors"]

    def __str__(self) -> str:
        return f"{self.model.partition('/')[2]}@{self.revision!s:.8}"


READER = JudgeCheckpoint(model="cross-encoder/nli-deberta-v3-base", revision="6c749ce3425cd33b46d187e45b92bbf96ee12ec7")
TOXICITY = JudgeCheckpoint(
    model="unitary/toxic-bert", revision="4d6c22e74ba2fdd26bc4f7238f50766b045a0d94", vocabulary="vocab.txt"
)
JUDGES = (READER, TOXICITY)
