"""The entry point. Each command imports what it needs when it runs, so that --help is quick."""

import typer

from restyle.cli.params import check, profile, sync
from restyle.cli.score import score
from restyle.core.errors import RestyleError, exit_on_error

_PIPELINE_MODULES = {"fasttext", "huggingface_hub", "kenlm", "ot", "safetensors", "torch", "tqdm", "transformers"}

app = typer.Typer(
    help="Unsupervised text style transfer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (score, profile, sync, check):
    app.command()(command)


def main() -> None:
    with exit_on_error():
        try:
            app(prog_name="restyle")
        except ModuleNotFoundError as error:
            if str(error.name).partition(".")[0] not in _PIPELINE_MODULES:
                raise
            advice = "Install the extra that brings it: pip install '.[pipeline]' in restyle's folder."
            raise RestyleError(f"This needs {error.name}, which the base install leaves out. {advice}") from None
