"""Usage: structure.py FILE...

Checks the shape of the C and C++ code around the given files: the layers, that no files depend on
each other in a circle, and that no folder is crowded. Run it from the top of the tree.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

# A folder under src includes only from itself and from lower layers.
LAYERS = [
    {"base"},
    {"client", "forecast", "options", "output", "qlearn"},
    {"advisor"},
    {"gather", "store"},
    {"ctl", "daemon", "lammps", "lib", "sim"},
]
MOST_FILES = 22
CODE = (".c", ".h", ".cpp")

INCLUDE = re.compile(r'^#include "(.*)"', re.M)
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
# clang-format starts definitions in the first column, and indents the code that uses them.
DEFINITION = re.compile(r"^(?!static|typedef)\w[\w *]*\b(\w+)(?:\([^;{]*\)\n\{|\S* =)", re.M)
DECLARATION = re.compile(r"^\w[^;{=]*;|^#define(?:.*\\\n)*.*", re.M)
INDENTED = re.compile(r"^ .*", re.M)
NAME = re.compile(r"(?<!\.)(?<!->)(?<!struct )(?<!enum )\b\w+")

# A module is a source file and its header, named without a suffix. For each, what it needs and why.
Graph = dict[Path, dict[Path, str]]


def includes(file: Path) -> Iterator[Path]:
    for name in INCLUDE.findall(file.read_text()):
        yield from (path for path in (Path("src", name), file.parent / name) if path.is_file())


def wrong_layers(file: Path) -> Iterator[str]:
    layer = {folder: number for number, folders in enumerate(LAYERS) for folder in folders}
    folder = file.parts[1]
    if folder not in layer:
        yield f"{file}: src/{folder} has no layer in scripts/structure.py"
        return
    for other in {header.parts[1] for header in includes(file)} - {folder}:
        if layer.get(other, len(LAYERS)) >= layer[folder]:
            yield f"{file}: src/{folder} must not include from src/{other}"


def dependencies(files: list[Path]) -> Graph:
    """Calls count as well as includes, since several source files may share one header."""
    code = {file: COMMENT_OR_STRING.sub("", file.read_text()) for file in files}
    homes = {name: file for file in files for name in DEFINITION.findall(code[file])}
    declared = NAME.findall(" ".join(DECLARATION.findall("\n".join(code.values()))))
    homes = {name: homes[name] for name in declared if name in homes}
    graph: Graph = defaultdict(dict)
    for file in files:
        names = NAME.findall("\n".join(INDENTED.findall(DECLARATION.sub("", code[file]))))
        needs = [(homes[name], f"uses {name}") for name in names if name in homes]
        needs += [(header, f"includes {header.name}") for header in includes(file)]
        for other, how in needs:
            if other.with_suffix("") != file.with_suffix(""):
                graph[file.with_suffix("")][other.with_suffix("")] = f"{file} {how}"
    return dict(graph)


def shortest_circle(graph: Graph, start: Path) -> list[str]:
    routes: dict[Path, list[str]] = {start: []}
    queue = [start]
    for module in queue:
        for other, why in graph.get(module, {}).items():
            if other == start:
                return [*routes[module], why]
            if other not in routes:
                routes[other] = [*routes[module], why]
                queue.append(other)
    return []


def circles(files: list[Path]) -> Iterator[str]:
    graph = dependencies(files)
    found = {
        frozenset(circle): circle for start in graph if (circle := shortest_circle(graph, start))
    }
    return ("a circle: " + "; ".join(circle) for circle in found.values())


def findings(given: list[Path]) -> Iterator[str]:
    """The layers rule out circles across the folders of src, so each is checked by itself."""
    for part in sorted({Path(*file.parent.parts[:2]) for file in given}):
        search = part.rglob if len(part.parts) > 1 else part.glob
        files = sorted(file for file in search("*") if file.suffix in (*CODE, ".py"))
        for folder, count in Counter(file.parent for file in files).items():
            if count > MOST_FILES:
                yield f"{folder} has {count} source files; the most is {MOST_FILES}"
        code = [file for file in files if file.suffix in CODE]
        if part.parts[0] == "src":
            yield from (finding for file in code for finding in wrong_layers(file))
        yield from circles(code)


if __name__ == "__main__":
    sys.exit("\n".join(findings([Path(name) for name in sys.argv[1:]])) or None)
