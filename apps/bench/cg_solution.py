"""Time to a true residual of 1e-8, with set-up but without reading, beside PETSc."""

import statistics
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from cg import Peer, find_matrix
from measure import Bench, run

MATRICES = ["diffusion:64", "diffusion:100", "poisson27:64", "bcsstk16", "bcsstk18"]
OURS = ["jacobi", "chebyshev", "amg"]
THEIRS = {
    "jacobi": "-pc_type jacobi",
    "jacobi, sell": "-pc_type jacobi -format sell",
    "jacobi, sbaij": "-pc_type jacobi -format sbaij",
    "icc": "-pc_type bjacobi -sub_pc_type icc",
    "icc, sbaij": "-pc_type bjacobi -sub_pc_type icc -format sbaij",
    "gamg": "-pc_type gamg",
    "boomeramg": "-pc_type hypre",
    "boomeramg, 3-D": "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS "
    "-pc_hypre_boomeramg_interp_type ext+i -pc_hypre_boomeramg_P_max 4 "
    "-pc_hypre_boomeramg_agg_nl 1",
}

Outcome = tuple[float, int] | None
Contender = Callable[[], Outcome]


def as_binary(bench: Bench, name: str) -> Path:
    matrix, binary = find_matrix(bench, name), bench.scratch / "matrix.petsc"
    if not matrix:
        sys.exit(f"bench: {name} is no file, here or in {bench.reference}")
    run(bench.program("matrix_tool"), "petsc", matrix, binary)
    return binary


def own_solve(bench: Bench, ranks: int, matrix: Path, preconditioner: str) -> Outcome:
    """It includes the check of the true residual."""
    summary = bench.partita(ranks, "cg", matrix, "--pc", preconditioner)
    seconds = summary["seconds"]
    return seconds["convert"] + seconds["solve"], summary["iterations"]


def finalists(contenders: dict[str, Contender]) -> dict[str, Contender]:
    """Those that took at most half as long again as the fastest, in a first run."""
    first = {name: outcome[0] for name, go in contenders.items() if (outcome := go())}
    print("   ", ", ".join(f"{name} {seconds:.3f}" for name, seconds in first.items()))
    return {name: contenders[name] for name in first if first[name] < 1.5 * min(first.values())}


def race(bench: Bench, title: str, *sides: dict[str, Contender]) -> float:
    """Prints the best of partita's and of PETSc's, and gives the median of their ratios."""
    rounds = [
        [{name: go() or (float("inf"), 0) for name, go in side.items()} for side in sides]
        for _ in range(bench.repeats)
    ]
    best, columns = [], ""
    for runs in zip(*rounds, strict=True):
        times = {name: [each[name][0] for each in runs] for name in runs[0]}
        median, name = min((statistics.median(times[name]), name) for name in times)
        best.append(times[name])
        columns += f"{median:9.3f} s, {runs[0][name][1]:4} iterations, {name:15}"
    ratios = [theirs / ours for ours, theirs in zip(*best, strict=True)]
    ratio: float = statistics.median(ratios)
    print(f"{title:24}{columns}{ratio:6.2f} {min(ratios):.2f}-{max(ratios):.2f}", flush=True)
    return ratio


def best_against_best(bench: Bench, peer: Peer, names: Sequence[str]) -> None:
    print("first runs in seconds; then medians of partita's best, PETSc's best and their ratio\n")
    ratios: dict[int, list[float]] = {ranks: [] for ranks in bench.ranks}
    for name in names:
        matrix = as_binary(bench, name)
        for ranks in bench.ranks:
            ours = finalists({pc: partial(own_solve, bench, ranks, matrix, pc) for pc in OURS})
            theirs = finalists({k: partial(peer.solve, ranks, matrix, THEIRS[k]) for k in THEIRS})
            ratios[ranks].append(race(bench, f"{Path(name).name} on {ranks}", ours, theirs))
    for ranks, each in ratios.items():
        print(f"geometric mean on {ranks}: {statistics.geometric_mean(each):.2f}")


def inside_petsc(bench: Bench, peer: Peer, names: Sequence[str]) -> None:
    plugin = f"-dll_append {bench.build.resolve()}/lib/libpartita_petsc.so -ksp_type partita"
    print("medians of the plug-in, of PETSc's cg with Jacobi on aij, and of their ratio\n")
    for name in names:
        matrix = as_binary(bench, name)
        for ranks in bench.ranks:
            for pc in "jacobi", "partita":
                options = f"{plugin} -partita_devices 0 -pc_type {pc}"
                ours: dict[str, Contender] = {pc: partial(peer.solve, ranks, matrix, options)}
                theirs: dict[str, Contender] = {"jacobi": partial(peer.solve, ranks, matrix, "")}
                race(bench, f"{Path(name).name} on {ranks}", ours, theirs)
