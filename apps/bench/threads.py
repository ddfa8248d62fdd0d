"""Threads of one rank beside as many ranks, on each solver's benchmarks."""

import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace

import md
import qmc
from checkpoints import Case
from neuro import CIRCUITS, Rig


def cases(rig: Rig) -> Iterator[Case]:
    bench = rig.bench
    for name in "poisson7:100", "poisson7:32":
        yield name, ["cg", name, "--fixed-iterations", 100], bench.scratch
    for name in md.SCRIPTS:
        yield name, ["md", name], md.stage(bench, name).parent
    for name in "passive", "active":
        config = rig.path(CIRCUITS[name].config)
        yield name, ["neuro", config, "--output-dir", "out"], bench.scratch
    for name in "heg114", "H2O":
        path = qmc.prepare(bench, name)
        yield name, ["qmc", path.name, "--seed", 1], path.parent


def compare(rig: Rig) -> None:
    bench, cores = rig.bench, max(rig.bench.ranks)
    unbound = replace(bench, launcher=[*bench.launcher, "--bind-to", "none"])
    print(f"seconds in the steps: medians of {bench.repeats} alternating runs on {cores} cores\n")
    print(f"{'':14}{'ranks':>8}{'threads':>9}{'ratio':>7}")
    for name, arguments, folder in cases(rig):
        rounds = [
            (
                bench.partita(cores, *arguments, cwd=folder),
                unbound.partita(1, *arguments, "--threads", cores, cwd=folder),
            )
            for _ in range(bench.repeats)
        ]
        if len({summary["digest"] for both in rounds for summary in both}) > 1:
            sys.exit(f"bench: {name}: the digests differ")
        ranks, threads = (
            statistics.median(summary["seconds"]["run"] for summary in runs)
            for runs in zip(*rounds, strict=True)
        )
        print(f"{name:14}{ranks:8.3f}{threads:9.3f}{ranks / threads:7.2f}", flush=True)
