"""From the settings to a model folder."""

from restyle.chat.brief import Brief
from restyle.chat.teacher import save_teacher
from restyle.core.errors import RestyleError
from restyle.steps.run import Run


def describe(run: Run) -> None:
    """A style that the settings do not describe goes by its name."""
    brief, info = run.settings(Brief), run.tokens.info
    if not brief.model:
        raise RestyleError(f"{run.variant} needs a large model. Name it as llm.model in the parameters.")
    styles = {style: brief.styles.get(style, style.replace("_", " ")) for style in info.styles}
    save_teacher(run.model, info, brief.model_copy(update={"styles": styles}))
