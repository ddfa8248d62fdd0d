"""partita md beside LAMMPS, on the same scripts."""

import re
import shlex
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Bench, costs, run

SCRIPTS = ["in.lj", "in.chain", "in.eam"]
PEERS = [["lmp"], ["lmp", "-sf", "opt"]]

# Values of the scripts' variable `size`. Chains are replicated, so they grow eightfold.
SIZES = {"in.chain": [1, 2]}
TENFOLD = [1, 2.15]

# Chaos drives two runs apart, so a long one is compared by its first row. Rows have eight digits.
CHECK_STEPS, CHECK_TOLERANCE = 200, 1e-6


@dataclass
class Peer:
    command: list[str]
    launcher: list[str]

    def run(self, ranks: int, script: Path, flags: list[str]) -> str:
        arguments = ["-in", script.name, "-log", "none", "-nocite", *flags]
        program = Path(shutil.which(self.command[0]) or self.command[0]).absolute()
        command = [*self.launcher, "-n", ranks, program, *self.command[1:]]
        return run(*command, *arguments, cwd=script.parent)


def stage(bench: Bench, name: str) -> Path:
    """Copies a script and the files beside it, as a run writes into its folder."""
    source = Path(name) if Path(name).is_file() else bench.reference / "md/bench" / name
    if not source.is_file():
        sys.exit(f"bench: {name}: no such file, here or in {source.parent}")
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    for path in filter(Path.is_file, source.parent.iterdir()):
        shutil.copyfile(path, folder / path.name)
    # Before 2023 the default was `delay 10`.
    (folder / source.name).write_bytes(b"neigh_modify delay 0\n" + source.read_bytes())
    return folder / source.name


def run_partita(bench: Bench, ranks: int, script: Path, flags: list[str]) -> dict[str, Any]:
    arguments = ["md", "-in", script.name, "-log", "none", *flags]
    summary = bench.partita(ranks, *arguments, cwd=script.parent)
    if not summary["atoms"] * summary["steps"]:
        sys.exit(f"bench: {script.name} moves no atoms")
    return summary


def loop_seconds(output: str) -> float:
    return sum(map(float, re.findall(r"^Loop time of (\S+)", output, re.MULTILINE)))


def thermo_rows(output: str) -> list[list[float]]:
    tables = re.findall(r"^ *Step .*?^Loop time of", output, re.MULTILINE | re.DOTALL)
    rows = re.findall(r"^ *\d[-+.\de ]*$", "\n".join(tables), re.MULTILINE)
    return [[float(word) for word in row.split()] for row in rows]


def check(script: Path, summary: dict[str, Any], peer: Peer, output: str) -> None:
    text = script.read_text(errors="replace")
    own_path = re.search(r"^[^#\n]*\b(langevin|minimize)\b", text, re.MULTILINE)
    row = 0 if own_path or summary["steps"] > CHECK_STEPS else -1
    ours, theirs = thermo_rows(summary["output"]), thermo_rows(output)
    if not ours or not theirs:
        sys.exit(f"bench: {script.name} prints no thermo table that starts with the step")
    for our, their in zip(ours[row], theirs[row], strict=True):
        if abs(our - their) > CHECK_TOLERANCE * max(1, abs(their)):
            name = shlex.join(peer.command)
            sys.exit(f"bench: {script.name}: thermo row {ours[row]}; {name}: {theirs[row]}")


def compare(bench: Bench, peers: list[Peer], script: Path, flags: list[str], ranks: int) -> str:
    summaries = []
    theirs: list[list[float]] = [[] for _ in peers]
    for _ in range(bench.repeats):
        for peer, times in zip(peers, theirs, strict=True):
            times.append(loop_seconds(peer.run(ranks, script, flags)))
        summaries.append(run_partita(bench, ranks, script, flags))
    ours = [summary["seconds"]["run"] for summary in summaries]
    best = min(range(len(peers)), key=lambda k: statistics.median(theirs[k]))
    ratios = [their / our for their, our in zip(theirs[best], ours, strict=True)]
    work = 1e-6 * summaries[0]["atoms"] * summaries[0]["steps"]
    return (
        f"{work / statistics.median(ours):9.2f}{work / statistics.median(theirs[best]):8.2f}"
        f"{statistics.median(ratios):7.2f} {min(ratios):5.2f}-{max(ratios):4.2f}"
        f"  {shlex.join(peers[best].command)}"
    )


def against_lammps(bench: Bench, peers: list[Peer], names: list[str], flags: list[str]) -> None:
    for peer in peers:
        if not shutil.which(peer.command[0]):
            sys.exit(f"bench: {peer.command[0]} is missing; install LAMMPS, or name one with --lmp")
    print(
        f"million atom-steps per second and ratios: medians of {bench.repeats} alternating runs\n"
    )
    print("script         ranks  partita  LAMMPS  ratio      range  fastest peer")
    for name in names:
        script = stage(bench, name)
        # On more ranks lmp numbers its atoms otherwise, and so draws other velocities.
        summary = run_partita(bench, max(bench.ranks), script, flags)
        for peer in peers:
            check(script, summary, peer, peer.run(1, script, flags))
        for ranks in bench.ranks:
            columns = compare(bench, peers, script, flags, ranks)
            print(f"{script.name:15}{ranks:5}{columns}", flush=True)


def scaling(bench: Bench, names: list[str], flags: list[str]) -> None:
    print(f"medians of {bench.repeats} alternating runs; memory of all ranks\n")
    print("script         ranks     atoms  setup s  ns/atom-step  growth  bytes/atom  growth")
    for name in names:
        script = stage(bench, name)
        sized = [[*flags, "-var", "size", str(size)] for size in SIZES.get(script.name, TENFOLD)]
        for ranks in bench.ranks:
            rounds = [
                [run_partita(bench, ranks, script, each) for each in sized]
                for _ in range(bench.repeats)
            ]
            for cost in costs(rounds, "atoms"):
                print(
                    f"{script.name:15}{ranks:5}{cost.summary['atoms']:10}{cost.setup:9.2f}"
                    f"{1e9 * cost.time:14.1f}{cost.time_growth:8.2f}"
                    f"{cost.memory:12.0f}{cost.memory_growth:8.2f}",
                    flush=True,
                )
