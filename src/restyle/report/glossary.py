"""What each column and system is, and who judges each column, in words for a reader who knows none of them."""

import re
from collections.abc import Sequence

from restyle.report.findings import About

_COLUMNS = {
    "overall": "Style, meaning and fluency multiplied for each sentence, so that failing in one fails altogether.",
    "style": "How surely the output is in the target style, from 0 to 100.",
    "meaning": "How much of the source the output keeps, apart from the change that was asked for, from 0 to 100.",
    "fluency": "How surely the output is as grammatical and sensible as its source, from 0 to 100.",
    "acc": "The accuracy: the percentage of outputs that a TextCNN classifier puts in the target style.",
    "acc_fasttext": "The percentage of outputs that a fastText classifier puts in the target style.",
    "acc_outside": "The percentage of outputs in the target style, by a classifier that never saw this corpus.",
    "bleu": "How many short runs of words the outputs share with people's rewrites, from 0 to 100.",
    "human_bleu": "BLEU against one person's rewrite of each sentence, as Fan et al. compute it.",
    "self_bleu": "BLEU against the source. Copying the source scores 100.",
    "ppl_gru": "Perplexity: how much the outputs surprise a GRU language model. Lower reads more like the corpus.",
    "ppl_ngram": "Perplexity under a 5-gram language model. Lower reads more like the corpus.",
    "human_wmd": "Word mover's distance: how far the output's word vectors lie from those of a person's rewrite.",
    "self_wmd": "Word mover's distance: how far the output's word vectors lie from those of the source.",
    "similarity": "The cosine between the sentence vectors of the output and the source, as a percentage.",
    "fluent": "The percentage of outputs that a pretrained language model finds nearly as likely as their source.",
    "joint": "Right style, similarity and fluent multiplied for each sentence. It favours small edits.",
    "unchanged": "The percentage of outputs that equal their source.",
    "omitted": "The percentage of outputs that lose a word of the source with nothing in its place.",
    "repeated": "The percentage of outputs that have a word twice in a row where the source has not.",
    "passes": "How many times a decoder runs, one after another, for a sentence.",
}
_OTHER_HEADINGS = {
    "origin": "Trained here; a yardstick, which is a trivial system or a person; released by other authors and scored "
    "here; or quoted from a paper, with its judges.",
    "ms": "The median milliseconds to rewrite one sentence, on one CPU thread.",
    "device": "Whether the model ran on the CPU, or on a GPU with CUDA.",
    "threads": "The CPU threads that the model was allowed.",
    "median ms": "The median milliseconds to rewrite one sentence alone.",
    "p95 ms": "The milliseconds within which 95% of single sentences were rewritten.",
    "batch": "The number of sentences at a time that gave the most sentences a second.",
    "sentences a second": "The throughput at the best batch size.",
    "DI": "Decoding iterations: O(T) is one for each word, O(K) is a fixed few, and O(1) is a single pass.",
    "rated style": "The raters' mean mark for being in the target style.",
    "rated content": "The raters' mean mark for keeping the content.",
    "rated fluency": "The raters' mean mark for fluency and grammar.",
    "raters": "How well one rater agrees with another, which is about as much as a column can hope for.",
}
TERMS = _COLUMNS | _OTHER_HEADINGS

_RATED = ("rated style", "rated content", "rated fluency")
_FAN = {"Acc": "acc_fasttext", "PPL": "ppl_ngram", "human-BLEU": "human_bleu", "self-BLEU": "self_bleu"}
_PAPER_HEADINGS = {
    "ma-li": {"ACC": "acc", "BLEU": "bleu", "PPL": "ppl_gru", **dict(zip(("TA", "CP", "LF"), _RATED, strict=True))},
    "fan-automatic": {**_FAN, "human-WMD": "human_wmd", "self-WMD": "self_wmd"},
    "fan-ablation": _FAN,
    "fan-human": dict(zip(("Acc", "Con", "Gra"), _RATED, strict=True)),
}
"""Each table has its own, since the papers use the same headings for different judges."""
QUOTED_JUDGES = {
    "ma-li": "Ma and Li's own TextCNN and GRU",
    **dict.fromkeys(("fan-automatic", "fan-ablation"), "Fan et al.'s own fastText classifier and 5-gram model"),
    "fan-human": "Fan et al.'s own raters",
}
_OWN_JUDGES = {
    "acc": "a TextCNN",
    "acc_fasttext": "a fastText classifier",
    "ppl_gru": "a GRU language model",
    "ppl_ngram": "a 5-gram language model",
    **dict.fromkeys(("human_wmd", "self_wmd"), "word vectors"),
}
_PRETRAINED_JUDGES = {
    **dict.fromkeys(("overall", "style", "meaning", "fluency"), ("style", "meaning", "fluency")),
    **{column: (column,) for column in ("acc_outside", "similarity", "fluent")},
    "joint": ("acc_outside", "similarity", "fluent"),
}
"""The columns whose signatures name the models."""

_METHODS = {
    "nar": "Ma and Li's model",
    "redecode": "Ma and Li's model, with another variant's weights",
    "latent": "Fan et al.'s model",
    "search": "the search for edits",
    "edit": "the edit model",
    "seq2seq": "the fine-tuned pretrained model",
    "llm": "the prompted large language model",
}
_SWITCHES = {"kd": "distillation from a teacher", "cl": "a contrastive loss", "id": "iterative decoding"}
_VARIANTS = {
    "ar": "Ma and Li's autoregressive Transformer, which writes one word after another.",
    "nar": "Ma and Li's non-autoregressive Transformer, which writes all the words at once.",
    **{
        f"nar-{switches}": f"Ma and Li's nar, with {' and '.join(_SWITCHES[each] for each in switches.split('-'))}."
        for switches in ("kd", "cl", "id", "kd-cl", "kd-id", "cl-id", "kd-cl-id")
    },
    "latent": "Fan et al.'s baseline, which moves a sentence's vector towards the style and then decodes it.",
    "latent-c": "Fan et al.'s model of sentence vectors, with a contrastive auto-encoder.",
    "latent-s": "Fan et al.'s model of sentence vectors, with a siamese classifier.",
    "latent-c-s": "Fan et al.'s full model, which moves a sentence's vector towards the style and then decodes it.",
    "edit-search": "A search for the few words to change. It is the edit model's teacher.",
    "edit": "A small network that predicts only the words to change, in one pass.",
    "compact": "A smaller pretrained language model, fine-tuned to write the whole sentence again.",
    "default": "The default model, which never learnt from this corpus.",
    "pretrained": "A pretrained language model, fine-tuned to write the whole sentence again.",
    "llm": "A large language model, prompted through a server.",
}
OTHER_STEPS = r"-(\d+)k-steps"
"""How the name of a variant ends if it is a point of another's learning curve."""
_ENDINGS = {
    "-rescored": "The model ar chooses among its lengths.",
    "-plain": "It learnt with the noise of the authors' code, in place of ours.",
    OTHER_STEPS: r"It was trained for \1,000 steps, to show what steps are worth.",
    "-stop": "It stops editing once the decoded sentence has the style, which the paper does not do.",
    "-b0": "It writes only the source's length.",
}
_BY_GRAMMAR = {
    "One person's rewrite": "A rewrite by the grammar that wrote this corpus",
    "one person's": "the grammar's first",
    "a person's": "the grammar's",
    "the other people's": "its other",
    "people's": "the grammar's",
    "or a person": "or the corpus's grammar",
    "a human reference": "a reference that the corpus's grammar wrote",
}
_SYSTEMS = {
    "copy": "The source, unchanged.",
    "append": "The source, followed by the words that most mark the target style.",
    "delete": "The source, less the words that mark its own style.",
    "human": "One person's rewrite. Its BLEU is against the other people's rewrites alone.",
    "CrossAlign": "The cross-aligned auto-encoder of Shen et al. (2017).",
    "StyleEmb": "The auto-encoder with style embeddings of Fu et al. (2018).",
    "MultiDec": "The auto-encoder with a decoder for each style of Fu et al. (2018).",
    "RuleBase": "The templates of Li et al. (2018), which swap phrases that mark a style.",
    "DelRetrGen": "Delete, retrieve and generate, by Li et al. (2018).",
    "DualRL": "The dual reinforcement learning of Luo et al. (2019).",
    "NAST": "The non-autoregressive generator with word alignment of Huang et al. (2021).",
    "DIRR": "A pretrained model trained with direct rewards, by Liu et al. (2021).",
    "Lai et al.": "BART, fine-tuned on generic resources by Lai et al. (2021).",
    "Ma and Li": "The authors' own outputs of their model with distillation and a contrastive loss (2021).",
    "Fan et al.": "The authors' own outputs of their full model (2022).",
    "ChatGPT": "A large language model given a few examples, as released with TSTBench. It is an older version.",
    "Llama 3": "A large language model (8B) given ten examples, by Moskovskiy et al. (2024).",
    "SR": "The model of each word's relevance to the style, by Zhou et al. (2020).",
    "ContiSpace": "Revision in a continuous space, by Liu et al. (2020).",
    "GBT": "Gradient-guided editing of a sentence's vector, by Wang et al. (2019).",
    "ar-ctranslate2": "The network of ar, run by CTranslate2 to compare speeds.",
    "ar-ctranslate2-text": "The network of ar, run by CTranslate2, with the handling of text that our models have.",
    "nar-torch": "The network of nar, run by torch as that of ar is, to compare speeds.",
    "nar-onnx": "The network of nar, exported to ONNX Runtime with 8-bit weights to compare speeds.",
    "nar-onnx-float32": "The network of nar, exported to ONNX Runtime with 32-bit weights to compare speeds.",
    "ar-ctranslate2-float32": "The network of ar, run by CTranslate2 with 32-bit weights to compare speeds.",
}
LARGE_MODELS = ("ChatGPT", "Llama 3")
"""The released systems that are prompted large language models."""


def bare(heading: str) -> str:
    """Return the heading without its arrow, and what follows that."""
    return re.split(" [↑↓]", heading)[0]


def term_of(table: str, heading: str) -> str | None:
    """Return the key in `TERMS` that a heading of the named table stands for."""
    term = _PAPER_HEADINGS.get(table, {}).get(bare(heading), bare(heading))
    return term if term in TERMS else None


def judge_of(about: About, column: str) -> str | None:
    """Name the judge of a column, or return None if it needs no judge."""
    if column in _OWN_JUDGES:
        return f"{_OWN_JUDGES[column]} trained on this corpus"
    if column not in _PRETRAINED_JUDGES:
        return None
    signatures = [about.signatures.get(part, "") for part in _PRETRAINED_JUDGES[column]]
    models = list(dict.fromkeys(re.findall(r"([\w.-]+)@", " ".join(signatures))))
    textcnn = ["the TextCNN"] * (column == "joint" and "acc_outside" not in about.signatures)
    return listed([*textcnn, *(models or ["pretrained models"])])


def judges_note(about: About, table: str, header: Sequence[str]) -> str:
    """Say who judged each column of a table's measured rows. A paper's heading is followed by our name for it."""
    headings: dict[str, list[str]] = {}
    for heading in map(bare, header):
        if (column := term_of(table, heading)) and (judge := judge_of(about, column)):
            headings.setdefault(judge, []).append(heading if heading == column else f"{heading} ({column})")
    return "; ".join(f"{listed(names)} by {judge}" for judge, names in headings.items())


def explain_term(about: About, term: str) -> str:
    return crediting(about, TERMS[term]) + (f" Judged by {judge}." if (judge := judge_of(about, term)) else "")


def explain_system(about: About, system: str, origin: str) -> str:
    """Describe a system in a sentence, or return "" for a row that is no system."""
    if origin == "quoted":
        return f"{_SYSTEMS.get(system, 'A model of the paper.')} The figures are the paper's, and not measured here."
    if variant := about.variants.get(system):
        method = _METHODS.get(variant.method, f"the method {variant.method}")
        for end, meaning in _ENDINGS.items():
            if (found := re.search(f"{end}$", system)) and (base := system[: found.start()]) in _VARIANTS:
                return f"{_VARIANTS[base]} {found.expand(meaning)}"
        return _VARIANTS.get(system, f"A variant of {method}. Its settings are under variants in params.yaml.")
    other = "Another author's outputs, scored here." if origin == "released" else ""
    return crediting(about, _SYSTEMS.get(system, other))


def crediting(about: About, text: str) -> str:
    """Say who wrote the references. Those of the synthetic corpus come from its grammar, and not from people."""
    for people, grammar in _BY_GRAMMAR.items() if about.source == "demo" else ():
        text = text.replace(people, grammar)
    return text


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
