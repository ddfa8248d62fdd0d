"""Runs programs for a benchmark. What the solvers' benchmarks share."""

import json
import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    **os.environ,
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def run(*command: object, cwd: Path | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != 0:
        # lmp writes its errors to standard output.
        sys.exit(f"bench: failed: {shlex.join(words)}\n{done.stdout[-500:]}{done.stderr}")
    return done.stdout


@dataclass
class Bench:
    build: Path
    reference: Path
    scratch: Path
    launcher: list[str]
    ranks: list[int]
    repeats: int

    def program(self, name: str) -> Path:
        return self.build.resolve() / "bin" / name

    def partita(self, ranks: int, *arguments: object, cwd: Path | None = None) -> dict[str, Any]:
        """The summary of a run on the host, with its `output` and all ranks' `peak_bytes`."""
        summary, peaks = self.scratch / "summary.json", self.scratch / "peaks"
        peaks.write_text("")
        watched = [sys.executable, __file__, peaks, self.program("partita")]
        options = ["--devices", 0, "--json", summary]
        output = run(*self.launcher, "-n", ranks, *watched, *arguments, *options, cwd=cwd)
        result: dict[str, Any] = json.loads(summary.read_text())
        result["output"] = output
        result["peak_bytes"] = sum(map(int, peaks.read_text().split()))
        return result

    def copy_rate(self, ranks: int) -> float:
        summary = self.partita(ranks, "info", "--copy-rate", 1000 // ranks + 100)
        return float(summary["copy_gigabytes_per_second"])


@dataclass
class Cost:
    """Of one size of a problem, per item. Growth is over the first size."""

    summary: dict[str, Any]
    setup: float
    time: float  # of a step
    memory: float
    time_growth: float
    memory_growth: float


def costs(rounds: Iterable[Sequence[dict[str, Any]]], items: str) -> Iterator[Cost]:
    """A round has a summary for each size, whose field `items` counts the items."""
    first = None
    for runs in zip(*rounds, strict=True):
        size, steps = runs[0][items], runs[0]["steps"]
        setup = statistics.median(each["seconds"]["setup"] for each in runs)
        time = statistics.median(each["seconds"]["run"] for each in runs) / (size * steps)
        memory = max(each["peak_bytes"] for each in runs) / size
        first = first or (time, memory)
        yield Cost(runs[0], setup, time, memory, time / first[0], memory / first[1])


def watch(peaks: str, *command: str) -> int:
    """Runs one rank, and appends its peak memory to a file."""
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    with open(peaks, "a", encoding="utf-8") as file:
        print(1024 * usage.ru_maxrss, file=file)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(watch(*sys.argv[1:]))
