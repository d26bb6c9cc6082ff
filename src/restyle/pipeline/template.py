"""The pipeline's own files, and laying them out in a new folder."""

import re
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from restyle.core.errors import RestyleError

_PACKAGE = Path(__file__).resolve().parent.parent
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _PACKAGE.parent.parent
"""The folder that holds params.yaml and the rest: a wheel's copy, or else the checkout that this code is in."""
_LINK = re.compile(r"(!?)\[([^\]]*)\]\((?![a-z]+:)([^)#\s]+)[^)]*\)")
"""In Markdown, a link to a file or a picture from one."""


def lay_out(folder: Path) -> None:
    """Copy a working pipeline into `folder`. Where that would replace any file, nothing is written."""
    files = dict(_files())
    if taken := [str(name) for name in files if (folder / name).exists()]:
        more = f" and {len(taken) - 3} more" if len(taken) > 3 else ""
        raise RestyleError(f"{folder} already has {', '.join(taken[:3])}{more}. Choose a new or empty folder.")
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    for name in files:
        if name.suffix == ".md":
            _drop_dead_links(folder / name)
    if not any((place / ".git").exists() for place in (folder.resolve(), *folder.resolve().parents)):
        (folder / ".dvc" / "config.local").write_text("[core]\n    no_scm = true\n")


def _drop_dead_links(page: Path) -> None:
    """Remove links to the published results, which are not laid out. A link keeps its words, and a picture goes."""

    def mend(link: re.Match[str]) -> str:
        return link[0] if (page.parent / link[3]).exists() else "" if link[1] else link[2]

    page.write_bytes(_LINK.sub(mend, page.read_bytes().decode()).encode())


def _files() -> Iterator[tuple[Path, Path]]:
    """Yield each file's name in a project, and where it is now. Stages depend on src/, so the package goes too."""
    build = tomllib.loads((TEMPLATE / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]
    tops = {Path(name): TEMPLATE / name for name in build["targets"]["wheel"]["force-include"]}
    tops |= {Path("src", "restyle", part.name): part for part in _PACKAGE.iterdir() if part != TEMPLATE}
    for name, top in tops.items():
        for file in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if file.is_file() and "__pycache__" not in (place := name / file.relative_to(top)).parts:
                yield place, file
