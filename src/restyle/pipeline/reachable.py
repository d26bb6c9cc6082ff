"""Finding the code that a function can run, and hashing it so that comments, layout and messages do not count.

The source is read and never imported. A name leads to the function, class or constant that it stands for, in whichever
module. A method counts once its class does and some code that counts uses an attribute of its name.
"""

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

_ON_IMPORT = "<on import>"
"""This stands for a module's statements that define no name."""
_NO_RESULT = ("restyle.core.terminal.", "restyle.methods.METHODS")
"""Output to a terminal decides no result. Nor does the list of methods, since a stage depends on its own method."""
_CALL_NO_METHODS = {"typing.NamedTuple", "typing.Protocol", "pydantic.BaseModel"}
"""Any other base from a library may call a method that our code never names, as torch calls `forward`."""
_CALLED_BY_NAME = {"property", "cached_property", "classmethod", "staticmethod", "contextmanager"}
"""Any other decorator may register a method, as pydantic's do."""


class _Essentials(ast.NodeTransformer):
    """Removes docstrings, the annotations of functions, each call of `tell`, and the wording of errors."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_message = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "tell"
        return None if is_message or isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return _Unworded().visit(node)

    def visit_If(self, node: ast.If) -> ast.AST | None:
        never_runs = not node.orelse and ast.unparse(node.test) in ("TYPE_CHECKING", "__name__ == '__main__'")
        return None if never_runs else self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        # Some versions of Python 3.12 put empty texts between the parts of a format.
        node.values = [part for part in node.values if not isinstance(part, ast.Constant) or part.value]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)


class _Unworded(ast.NodeTransformer):
    def visit_Constant(self, _node: ast.AST) -> ast.AST:
        return ast.Constant("")

    def visit_JoinedStr(self, _node: ast.AST) -> ast.AST:
        return ast.Constant("")


def _outline(node: Any) -> Any:
    """Return the tree without its empty fields, which differ between versions of Python."""
    if isinstance(node, ast.AST):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        return type(node).__name__, [(name, _outline(value)) for name, value in fields]
    return list(map(_outline, node)) if isinstance(node, list) else node


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@dataclass
class _Module:
    file: Path
    package: str
    statements: dict[str, list[ast.stmt]] = field(default_factory=lambda: defaultdict(list))
    """The statements that define each name."""
    imports: dict[str, str] = field(default_factory=dict)
    """The full name of what each imported name stands for."""
    loaded: list[str] = field(default_factory=list)
    """The full names of all that it imports at its top."""

    def imported_by(self, node: ast.AST) -> Iterator[tuple[str, str]]:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            above = self.package.rsplit(".", node.level - 1)[0] if node.level else ""
            base = ".".join(filter(None, [above, node.module]))
            yield from ((alias.asname or alias.name, f"{base}.{alias.name}") for alias in node.names)


@dataclass(frozen=True)
class _Definition:
    digest: str
    uses: set[str]
    """The full names of what it refers to."""
    attributes: set[str]
    methods: dict[str, list[ast.stmt]]
    """A class's methods that count only if their name is used."""
    files: dict[str, str]
    """The digest of each data file that it opens."""


class Code:
    """The code in the folders `src` and `stages` of the project at `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._module, self._definition = cache(self._read_module), cache(self._read_definition)

    def reachable(self, functions: Iterable[str], *, every_method: bool = False) -> dict[str, str]:
        """Return the digest of all that these can run. Each is given as `module:name`.

        Use `every_method` where they hand objects to code that is not among them.
        """
        digests: dict[str, str] = {}
        waiting = [place for function in functions for place in self._places(function.replace(":", "."))]
        attributes, uncalled = set[str](), list[tuple[str, str]]()
        while waiting:
            module, name = waiting.pop()
            if (key := f"{module}.{name}") not in digests and not key.startswith(_NO_RESULT):
                found = self._definition(module, name)
                digests |= {key: found.digest, **found.files}
                attributes |= found.attributes
                uncalled += [(module, f"{name}.{method}") for method in found.methods]
                waiting += [(module, _ON_IMPORT), *(place for used in found.uses for place in self._places(used))]
            if not waiting:
                waiting = [place for place in uncalled if every_method or place[1].partition(".")[2] in attributes]
                uncalled = [place for place in uncalled if place not in waiting]
        return {key: digest for key, digest in sorted(digests.items()) if digest}

    def _read_module(self, name: str) -> _Module | None:
        paths = (self._root.joinpath(top, *name.split(".")) for top in ("src", "stages"))
        files = (file for path in paths for file in (path.with_suffix(".py"), path / "__init__.py"))
        if not (file := next(filter(Path.is_file, files), None)):
            return None
        module = _Module(file, name if file.stem == "__init__" else name.rpartition(".")[0])
        for node in _Essentials().visit(ast.parse(file.read_bytes(), str(file))).body:
            module.imports |= (imports := dict(module.imported_by(node)))
            module.loaded += [alias.name for alias in node.names] if isinstance(node, ast.Import) else imports.values()
            if "*" in imports or not imports:
                for defined in _defined_by(node):
                    module.statements[defined].append(node)
        return module

    def _split(self, dotted: str) -> tuple[str, list[str]]:
        """Return the module that a full name starts with, and the rest of the name."""
        top, *rest = dotted.split(".")
        while rest and self._module(top) and self._module(f"{top}.{rest[0]}"):
            top = f"{top}.{rest.pop(0)}"
        return top, rest

    def _places(self, dotted: str) -> list[tuple[str, str]]:
        """Return the module and name of what a full name leads to. A module itself leads to all that it defines."""
        top, rest = self._split(dotted)
        if not (module := self._module(top)):
            return []
        if rest and rest[0] in (*module.statements, _ON_IMPORT):
            return [(top, rest[0])]
        if rest and rest[0] in module.imports:
            return self._places(".".join([module.imports[rest[0]], *rest[1:]]))
        return [(top, name) for name in module.statements]

    def _read_definition(self, module_name: str, name: str) -> _Definition:
        module, (owner, _, method) = self._module(module_name), name.partition(".")
        assert module
        nodes = self._definition(module_name, owner).methods[method] if method else module.statements.get(name, [])
        methods: dict[str, list[ast.stmt]] = defaultdict(list)
        if not method and len(nodes) == 1 and isinstance(whole := nodes[0], ast.ClassDef):
            by_name = list(filter(_is_called_by_name, whole.body)) if self._is_plain(module_name, whole) else []
            for node in by_name:
                methods[_defined_by(node)[0]].append(node)
            nodes = [shell := copy(whole)]
            shell.body = [node for node in whole.body if node not in by_name]

        inside = [part for node in nodes for part in ast.walk(node)]
        names = module.imports | {own: f"{module_name}.{own}" for own in module.statements}
        local = [pair for part in inside for pair in module.imported_by(part)]
        chains = [chain.partition(".") for chain in _dotted_names(inside)]
        uses = {
            f"{full}{dot}{rest}"
            for first, dot, rest in chains
            for short, full in [(first, names.get(first)), *local]
            if full and short == first
        } | {full for short, full in local if short == "*"}
        texts = [part.value for part in inside if isinstance(part, ast.Constant) and isinstance(part.value, str)]
        opens_files = {"__file__", "PackageLoader"} & {first for first, _, _ in chains}
        files = {file: file.read_bytes() for file in self._data_files(module, texts)} if opens_files else {}
        # A format string or a page's template can name an attribute too.
        templates = [*texts, *(content.decode() for file, content in files.items() if file.suffix == ".html")]
        attributes = {part.attr for part in inside if isinstance(part, ast.Attribute)}
        attributes |= {*texts, *re.findall(r"\.(\w+)", " ".join(templates))}
        attributes |= {first for first, _, _ in chains} & methods.keys()
        digest = _digest(repr([_outline(nodes), sorted(uses)]).encode()) if nodes else ""
        if name == _ON_IMPORT:
            uses |= {f"{at}.{_ON_IMPORT}" for full in module.loaded if self._module(at := self._split(full)[0])}
        data = {file.relative_to(self._root).as_posix(): _digest(content) for file, content in files.items()}
        return _Definition(digest, uses, attributes, methods, data)

    def _is_plain(self, module_name: str, node: ast.ClassDef) -> bool:
        """Return whether no library calls the class's methods."""
        module = self._module(module_name)
        assert module
        for base in map(ast.unparse, node.bases):
            if (full := module.imports.get(base, f"{module_name}.{base}")) in _CALL_NO_METHODS:
                continue
            is_ours = base in module.statements or base in module.imports
            places = self._places(full) if is_ours else []
            bases = [(at, own) for at, name in places if (its := self._module(at)) for own in its.statements[name]]
            if not bases or not all(isinstance(own, ast.ClassDef) and self._is_plain(at, own) for at, own in bases):
                return False
        return True

    def _data_files(self, module: _Module, texts: list[str]) -> list[Path]:
        """Return the files that the texts name, beside the module or at the top of the package."""
        names = [text for text in texts if re.fullmatch(r"\w[\w./-]{0,99}", text)]
        paths = [folder / name for folder in (module.file.parent, self._root / "src/restyle") for name in names]
        files = (file for path in paths for file in [path, *path.rglob("[!.]*")] if file.is_file())
        return [file for file in files if file.suffix not in (".py", ".pyc")]


def _defined_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    parts = [part for target in targets for part in (target.elts if isinstance(target, ast.Tuple) else [target])]
    names = [part.id for part in parts if isinstance(part, ast.Name) and part.id != "_"]
    return names if names and len(names) == len(parts) else [*names, _ON_IMPORT]


def _is_called_by_name(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef) or node.name.startswith(("__", "model_")):
        return False
    return set(map(ast.unparse, node.decorator_list)) <= _CALLED_BY_NAME


def _dotted_names(nodes: list[ast.AST]) -> Iterator[str]:
    """Yield each name that is read, with the attributes that follow it."""
    inner = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in (node for node in nodes if node not in inner):
        parts = list[str]()
        while isinstance(node, ast.Attribute):
            parts.insert(0, node.attr)
            node = node.value
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            yield ".".join([node.id, *parts])
