"""The manual's examples give what they show, its commands exist, and its links lead somewhere."""

import doctest
import re
import shlex

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from restyle.cli.main import app
from support import ROOT, run

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, *(ROOT / folder / "README.md" for folder in ("src/restyle/bundled", "data", "reports"))]
MARK = "--- next command ---"


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, language):
    return "".join(token.content for token in tokens(page) if token.type == "fence" and token.info == language)


def on_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
    return folder


@on_pages([page for page in MANUAL if blocks(page, "console")])
def test_a_console_block_shows_what_its_commands_print(page, folder, downloaded):
    """A page's commands run in one shell. `$ cat FILE` introduces a file of the reader's, and `...` is any text."""
    steps = [step.split("\n", 1) for step in re.split(r"(?m)^\$ ", blocks(page, "console"))[1:]]
    script = ["set -e", "exec 2>&1"]
    for command, shown in steps:
        if file := re.fullmatch(r"cat (\S+)", command):
            script.append(f"test -e {file[1]} || printf %s {shlex.quote(shown)} > {file[1]}")
        script += [command, f"echo {MARK}"]
    printed = run("bash", "-c", "\n".join(script), PYTHONUNBUFFERED="1").stdout.split(f"{MARK}\n")[:-1]
    for (command, shown), output in zip(steps, printed, strict=True):
        assert doctest.OutputChecker().check_output(shown, output, doctest.ELLIPSIS), f"$ {command}\n{output}"


@on_pages([page for page in MANUAL if blocks(page, "pycon")])
def test_a_python_session_shows_what_it_gives(page, folder):
    session = doctest.DocTestParser().get_doctest(blocks(page, "pycon"), {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert attempted and not failed


@on_pages([page for page in PAGES if "restyle " in blocks(page, "sh")])
def test_the_commands_that_are_too_slow_to_run_have_the_options_shown(page):
    for line in re.findall(r"(?m)(?:^|&& )restyle ([^#&|\n]+)", blocks(page, "sh").replace("\\\n", " ")):
        command, words = get_command(app), shlex.split(line)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options, line


def anchors(page):
    """As GitHub makes them from headings."""
    found = tokens(page)
    headings = [found[place + 1].content for place, token in enumerate(found) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@on_pages(PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for token in (child for block in tokens(page) for child in block.children or ()):
        if (address := token.attrGet("href") or token.attrGet("src")) and ":" not in address:
            path, _, anchor = address.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(address)
    assert broken == []
