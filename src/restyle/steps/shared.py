"""The steps that belong to no one method: the two classifiers, and getting pairs from a teacher."""

from restyle.steps.method import Plot, Step

GUIDE, SELECTOR = (
    Step(
        role,
        f"restyle.steps.classifiers:train_{role}",
        writes=[f"{{dir}}/{role}"],
        params=[role],
        plots=[Plot(f"{{dir}}/curves/{role}.csv", topic=None)],
        needs={"gpu": "shared"},
        group="corpora",
        loop=role,
        share=0.07,
    )
    for role in ("guide", "selector")
)
TEACH = Step(
    "teach",
    "restyle.teaching.teachers:teach",
    reads=["{dir}/text", "{model}", "{dir}/code/{name}"],
    writes=["{dir}/taught/{name}.jsonl"],
    params=[],
    needs={"gpu": "shared"},
    share=0.25,
)
READ_PAIRS = Step(
    "read_pairs",
    "restyle.teaching.files:read_pairs",
    reads=["{dir}/text", "{dir}/held-out.txt", "{dir}/guide", "{file}"],
    writes=["{dir}/taught/{variant}.jsonl"],
    params=[],
)
SHARED = [GUIDE, SELECTOR, TEACH, READ_PAIRS]
