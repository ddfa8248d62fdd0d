"""Checks the layer rules of docs/architecture.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CORE = ["base", "numeric", "device", "comm", "io"]
SOLVERS = ["cg", "md", "neuro", "qmc"]
PUBLIC_ONLY = ["include", "petsc", "apps"]
MAY_CALL_MPI = ["comm", "io", "petsc", "apps"]
MAY_NAME_MPI = [*MAY_CALL_MPI, "include"]

COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
STRING = re.compile(r'"(?:\\.|[^"\\])*"')
INCLUDE = re.compile(r'#\s*include\s*[<"]([^>"]+)')


def may_include(layer: str, header: str) -> bool:
    folder, _, name = header.partition("/")
    if folder == "partita":
        solver = name.removesuffix(".h")
        return solver not in SOLVERS or layer == solver or layer in PUBLIC_ONLY
    if header == "mpi.h":
        return layer in MAY_NAME_MPI
    if folder not in CORE + SOLVERS:
        return folder != ".."
    if layer in CORE:
        return folder in CORE[: CORE.index(layer) + 1]
    return layer in SOLVERS and folder in [*CORE, layer]


def faults_in(path: Path, layer: str) -> Iterator[str]:
    text = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text())
    for number, line in enumerate(text.splitlines(), 1):
        place, code = f"{path.relative_to(ROOT)}:{number}", STRING.sub('""', line)
        include = INCLUDE.match(line)
        if include and not may_include(layer, include[1]):
            yield f"{place}: {layer} may not include {include[1]}"
        if re.search(r"\bMPI_[A-Z][a-z]\w*\(", code) and layer not in MAY_CALL_MPI:
            yield f"{place}: {layer} may not call MPI"
        if re.search(r"omp[ _]target", code) and layer != "device" and path.name != "kernel.h":
            yield f"{place}: omp target belongs in src/device or partita/kernel.h"
        prints = re.search(r"\b(printf|puts|perror|exit)\(|\b(stdout|stderr)\b", code)
        if prints and layer in CORE + SOLVERS and "__attribute__" not in code:
            yield f"{place}: the library neither exits nor prints, except through its log"


def faults() -> Iterator[str]:
    for top in ["include", "src", "apps"]:
        for path in sorted((ROOT / top).rglob("*.[ch]")):
            layer = path.relative_to(ROOT).parts[1] if top == "src" else top
            if layer not in CORE + SOLVERS + PUBLIC_ONLY:
                yield f"{path.relative_to(ROOT)}: {layer} is no known layer"
            yield from faults_in(path, layer)


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
