"""Messages, bytes and memory of a rank, as ranks and problem grow together. Nothing is timed."""

import re
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

from measure import Bench, run
from neuro import CIRCUITS, Rig

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
STEPS = 40

Problem = Callable[[Rig, int, int], list[object]]


def grid(options: str, _: Rig, ranks: int, steps: int) -> list[object]:
    """48^3 rows for each rank."""
    side = round(48 * ranks ** (1 / 3))
    return ["cg", f"poisson7:{side}", "--fixed-iterations", steps, *options.split()]


def melt(_: Rig, ranks: int, steps: int) -> list[object]:
    """About 7,000 atoms for each rank."""
    cells = round(12 * ranks ** (1 / 3))
    return ["md", EXAMPLES / "md/in.melt", "-var", "cells", cells, "-var", "steps", steps]


def ring(rig: Rig, ranks: int, steps: int) -> list[object]:
    """128 cells for each rank. A step here is a millisecond."""
    folder = rig.bench.scratch / f"ring{ranks}"
    if not folder.exists():
        rig.module("longer_ring", rig.path(CIRCUITS["passive"].config), ranks, folder)
    return ["neuro", folder / "config.json", "--tstop", steps]


def gas(rig: Rig, ranks: int, steps: int) -> list[object]:
    """DMC with 32 walkers for each rank."""
    text = re.sub("<loop.*</qmc>", "", (EXAMPLES / "qmc/gas.xml").read_text(), flags=re.DOTALL)
    parameters = f"<total_walkers>{32 * ranks}</total_walkers><steps>{steps}</steps>"
    sections = (
        f'<qmc method="vmc">{parameters}<timestep>1</timestep></qmc>'
        f'<qmc method="dmc">{parameters}<timestep>0.05</timestep></qmc></simulation>'
    )
    path = rig.bench.scratch / "gas.xml"
    path.write_text(text.replace("</simulation>", sections))
    return ["qmc", path]


PROBLEMS: dict[str, Problem] = {
    "cg": partial(grid, ""),
    "pipelined": partial(grid, "--method pipelined"),
    "amg": partial(grid, "--pc amg"),
    "md": melt,
    "neuro": ring,
    "qmc": gas,
}
CASES = list(PROBLEMS)


@dataclass
class Counts:
    messages: float
    message_bytes: float
    collectives: float
    collective_bytes: float
    peak_bytes: float


def count_run(bench: Bench, ranks: int, arguments: list[object]) -> Counts:
    """Each is the largest of any rank."""
    path = bench.scratch / "counts"
    path.write_text("")
    watched = ["env", f"LD_PRELOAD={bench.build.resolve()}/lib/libcount_mpi.so"]
    watched += [f"COUNT_MPI_FILE={path}", str(bench.program("partita"))]
    run(*bench.launcher, "-n", ranks, *watched, *arguments, "--devices", 0, cwd=bench.scratch)
    rows = (map(int, row.split()) for row in path.read_text().splitlines())
    return Counts(*map(max, zip(*rows, strict=True)))


def count(rig: Rig, cases: Sequence[str], rank_counts: Sequence[int]) -> None:
    """Runs of two lengths tell the steps from the set-up."""
    kinds = f"{'messages':>10}{'kB':>9}{'global':>8}{'kB':>8}"
    print(
        f"{'':16}{'in a step':>35}{'in all else':>35}\n{'':10}{'ranks':>6}{kinds}{kinds}{'MB':>8}"
    )
    for case in cases:
        for ranks in rank_counts:
            short, long = (
                astuple(count_run(rig.bench, ranks, PROBLEMS[case](rig, ranks, steps)))
                for steps in (STEPS // 2, STEPS + STEPS // 2)
            )
            step = [(b - a) / STEPS for a, b in zip(short, long, strict=True)]
            rest = [a - STEPS // 2 * each for a, each in zip(short, step, strict=True)]
            columns = "".join(
                f"{v[0]:10.2f}{v[1] / 1e3:9.2f}{v[2]:8.1f}{v[3] / 1e3:8.2f}" for v in (step, rest)
            )
            print(f"{case:10}{ranks:6}{columns}{long[-1] / 1e6:8.1f}", flush=True)
