"""partita cg beside PETSc's KSPCG with Jacobi."""

import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Bench, run

MATRICES = [
    "diffusion:100",
    "diffusion:32",
    "bcsstk18",
    "bcsstk16",
    "bcsstk14",
    "poisson7:100",
    "poisson27:64",
]

# Rounding drives two runs of CG apart, so residuals are compared early.
CHECK_ITERATIONS, CHECK_TOLERANCE = 20, 1e-4
ENTRIES_PER_RUN = 5e8
FINALISTS = 2


@dataclass
class Peer:
    program: Path
    launcher: list[str]

    def run(self, ranks: int, matrix: Path, form: str, iterations: int) -> tuple[float, float]:
        """Seconds per iteration, and the true residual. `form` is like aij or baij:3."""
        name, _, block = form.partition(":")
        options = ["-f", matrix, "-format", name, "-block", block or 1, "-iterations", iterations]
        seconds, residual, _ = run(*self.launcher, "-n", ranks, self.program, *options).split()[-3:]
        return float(seconds), float(residual)

    def solve(self, ranks: int, matrix: Path, options: str) -> tuple[float, int] | None:
        """Seconds for set-up and solve, and the iterations; None if the tolerance is missed."""
        command = [*self.launcher, "-n", ranks, self.program, "-f", matrix, "-solve"]
        seconds, residual, iterations = run(*command, *options.split()).split()[-3:]
        return (float(seconds), int(iterations)) if float(residual) <= 1.1e-8 else None

    def blas(self) -> str:
        for line in run("ldd", self.program).splitlines():
            if line.split()[0].startswith(("libblas.", "libopenblas", "liblapack.")):
                return str(Path(line.split()[2]).resolve())
        return "unknown"


def find_matrix(bench: Bench, name: str) -> str | None:
    kind, _, side = name.partition(":")
    if kind == "diffusion":
        path = bench.scratch / f"diffusion{side}.mtx"
        if not path.exists():
            run(bench.program("matrix_tool"), "diffusion", side, path)
        return str(path)
    if side or Path(name).exists():
        return name
    return next(map(str, (bench.reference / "cg/matrices").glob(f"{name}.mtx*")), None)


def gigabytes_per_second(summary: dict[str, Any]) -> float:
    seconds, kernels = summary["seconds"], summary["kernels"]
    in_loop = [name for name in kernels if name != "true_residual"]
    moved = sum(kernels[name]["gigabytes_per_second"] * seconds[name] for name in in_loop)
    return float(moved / seconds["run"])


def compare(bench: Bench, peer: Peer, matrix: str, binary: Path, ranks: int) -> tuple[str, float]:
    early = bench.partita(ranks, "cg", matrix, "--fixed-iterations", CHECK_ITERATIONS)
    iterations = int(min(1000, max(50, ENTRIES_PER_RUN / early["nonzeros"])))
    blocks = [block for block in (2, 3) if early["rows"] % block == 0]
    forms = ["aij", "sbaij", "baij", "sell"]
    forms += [f"{name}:{block}" for name in ("baij", "sbaij") for block in blocks]

    theirs: dict[str, list[float]] = {}
    for form in forms:
        seconds, residual = peer.run(ranks, binary, form, CHECK_ITERATIONS)
        if abs(residual - early["relative_residual"]) > CHECK_TOLERANCE * residual + 1e-13:
            sys.exit(f"bench: {matrix}: residual {early['relative_residual']}; {form}: {residual}")
        theirs[form] = [min(seconds, peer.run(ranks, binary, form, iterations // 2)[0])]
    theirs = {form: [] for form in sorted(theirs, key=lambda form: theirs[form])[:FINALISTS]}

    summaries = []
    for _ in range(bench.repeats):
        for form, times in theirs.items():
            times.append(peer.run(ranks, binary, form, iterations)[0])
        summaries.append(bench.partita(ranks, "cg", matrix, "--fixed-iterations", iterations))
    ours = [summary["seconds"]["run"] / iterations for summary in summaries]
    best = min(theirs, key=lambda form: statistics.median(theirs[form]))
    ratios = [their / our for their, our in zip(theirs[best], ours, strict=True)]
    columns = (
        f"{1e6 * statistics.median(ours):9.1f} {early['format']:4}"
        f"{1e6 * statistics.median(theirs[best]):10.1f} {best:8}"
        f"{statistics.median(ratios):6.2f} {min(ratios):5.2f}-{max(ratios):4.2f}"
    )
    return columns, statistics.median(map(gigabytes_per_second, summaries))


def against_petsc(bench: Bench, peer: Peer, names: list[str]) -> None:
    if not shutil.which(peer.program):
        sys.exit(f"bench: {peer.program} is missing; install PETSc and build again")
    rates = {ranks: bench.copy_rate(ranks) for ranks in bench.ranks}
    print(f"PETSc's BLAS: {peer.blas()}")
    print("copy rate:", ", ".join(f"{rate:.1f} GB/s on {ranks}" for ranks, rate in rates.items()))
    print(f"microseconds per iteration and ratios: medians of {bench.repeats} alternating runs\n")
    print("matrix         ranks  partita          PETSc          ratio     range   GB/s  of copy")
    for name in names:
        matrix, binary = find_matrix(bench, name), bench.scratch / "matrix.petsc"
        if not matrix:
            print(f"{name:15}skipped: no such file, here or in {bench.reference}")
            continue
        run(bench.program("matrix_tool"), "petsc", matrix, binary)
        for ranks in bench.ranks:
            columns, rate = compare(bench, peer, matrix, binary, ranks)
            share = rate / rates[ranks]
            print(f"{Path(name).name:15}{ranks:5}{columns}{rate:7.1f}{share:9.0%}", flush=True)


def setup_and_size(bench: Bench, sides: list[int]) -> None:
    print(f"diffusion from Matrix Market: medians of {bench.repeats} runs; memory of all ranks\n")
    print("side ranks  setup s  in iterations  setup ns/row  iteration ns/row  bytes/row  of CSR")
    for side in sides:
        matrix = find_matrix(bench, f"diffusion:{side}")
        iterations = max(20, 10**8 // side**3)
        for ranks in bench.ranks:
            arguments = ["cg", matrix, "--fixed-iterations", iterations]
            runs = [bench.partita(ranks, *arguments) for _ in range(bench.repeats)]
            setup = statistics.median(each["seconds"]["setup"] for each in runs)
            step = statistics.median(each["seconds"]["run"] for each in runs) / iterations
            rows, peak = runs[0]["rows"], max(each["peak_bytes"] for each in runs)
            csr = 12 * runs[0]["nonzeros"] + 4 * rows
            print(
                f"{side:4}{ranks:6}{setup:9.2f}{setup / step:15.0f}{1e9 * setup / rows:14.0f}"
                f"{1e9 * step / rows:18.2f}{peak / rows:11.0f}{peak / csr:8.2f}",
                flush=True,
            )
