"""Check how the edit model treats text that it should leave alone, and reviews as people type them."""

from typing import Any

from compute import device
from restyle.methods.edit.model import load_editor
from restyle.metrics.columns import percent
from restyle.metrics.judges import Judges
from restyle.metrics.typed_reviews import STYLES, pass_rates, typed_cases
from restyle.store.atomic import write_json
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        model, text = stage.model(variant, seed), Corpus.load(stage.text)
        editor = load_editor(model)
        kept = [not result.changes for style, lines in text.dev.items() for result in editor.rewrite(lines, style)]
        report: dict[str, Any] = {
            "strength": editor.description.strength,
            "own_style_unchanged": round(percent(kept), 1),
        }
        if text.info.styles == STYLES:
            judges, cases = Judges(stage.judges, device(stage), stage.judge_cache), typed_cases()
            outputs = [editor.transfer([case.text], case.to)[0] for case in cases]
            report["typed"] = pass_rates(cases, outputs, (judges.outside or judges.textcnn).hits)
        write_json(stage.folder / "probes" / f"{model.name}.json", report)


if __name__ == "__main__":
    launch(main)
