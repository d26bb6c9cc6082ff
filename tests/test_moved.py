from importlib import import_module
from pathlib import Path

from restyle.rewriting import edits


def test_every_released_name_is_importable_from_where_it_was():
    lines = map(str.split, Path(__file__).with_name("released_names.txt").read_text().splitlines())
    assert [
        (module, name) for module, *names in lines for name in names if not hasattr(import_module(module), name)
    ] == []


def test_a_moved_class_is_the_same_class():
    assert import_module("restyle.methods.edit.edits").Change is edits.Change
