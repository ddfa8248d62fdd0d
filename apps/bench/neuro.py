"""partita neuro beside CoreNEURON, Arbor and NEURON, on the same SONATA configs."""

import json
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Bench, costs, run


@dataclass(frozen=True)
class Peer:
    name: str
    module: str
    options: tuple[object, ...] = ()
    slack: float = 0  # ms by which its spikes may miss the reference's


NEURON = Peer("NEURON", "neuron_run", ("--old-import3d",))  # as the reference was made
CORENEURON = [Peer("CoreNEURON", "neuron_run", ("--coreneuron", permute)) for permute in (0, 1)]
# Arbor interpolates a spike's time, so it gains about a step at each cell of a wave: 1.3 ms in all.
ARBOR = [Peer("Arbor", "arbor_run", ("--group", cells), slack=2.0) for cells in (1, 8)]


@dataclass(frozen=True)
class Circuit:
    config: str
    spikes: str
    peers: tuple[Peer, ...]
    needs_mechanisms: bool = False


CIRCUITS = {
    name: Circuit(f"ring/{name}.json", f"ring/reference/{name}_spikes.h5", (*CORENEURON, *ARBOR))
    for name in ("passive", "active")
}
CIRCUITS["bio_450cells"] = Circuit(
    "sonata/bio_450cells/config.simulation.json",
    "sonata/bio_450cells/reference/spikes.h5",
    (NEURON,),
    needs_mechanisms=True,
)


@dataclass
class Rig:
    bench: Bench
    python: Path  # has the peers
    mechanisms: Path | None
    tstop: float | None

    def path(self, name: str) -> Path:
        path = self.bench.reference.resolve() / "neuro" / name
        if not path.is_file():
            sys.exit(f"bench: {path} is missing; name the reference data with --reference")
        return path

    def require(self, *modules: str) -> None:
        for module in modules:
            command = [str(self.python), "-c", f"import {module}"]
            if (
                not shutil.which(self.python)
                or subprocess.run(command, capture_output=True).returncode
            ):
                sys.exit(
                    f"bench: {self.python} has no {module}; name a Python with --python, after "
                    "`pip install neuron==8.2.7 arbor h5py`"
                )

    def module(self, name: str, *arguments: object) -> str:
        """Under the launcher, which binds it to the core on which partita runs."""
        python = [self.python.absolute(), "-B", "-m", f"peers.{name}"]
        return run(*self.bench.launcher, "-n", 1, *python, *arguments, cwd=Path(__file__).parent)

    def partita(self, ranks: int, config: Path, *options: object) -> dict[str, Any]:
        output = ["--output-dir", self.bench.scratch / "partita"]
        return self.bench.partita(ranks, "neuro", config, *output, *options)


class Comparison:
    def __init__(self, rig: Rig, circuit: Circuit) -> None:
        self.rig, self.circuit = rig, circuit
        self.config = rig.path(circuit.config)
        given = json.loads(self.config.read_text())["run"]
        self.dt, self.tstop = given["dt"], min(rig.tstop or given["tstop"], given["tstop"])
        self.options: list[object] = ["--tstop", self.tstop]
        if circuit.needs_mechanisms and rig.mechanisms:
            self.options += ["--mechanisms", rig.mechanisms.resolve()]

    def check(self, name: str, slack: float = 0) -> None:
        found = self.rig.bench.scratch / name / "spikes.h5"
        files = found, self.rig.path(self.circuit.spikes)
        counts = self.rig.module("compare_spikes", *files, self.dt, self.tstop, slack)
        expected, unmatched = map(int, counts.split())
        if not expected:
            sys.exit(f"bench: {self.config}: no spike to check by {self.tstop} ms; raise --tstop")
        if unmatched:
            sys.exit(
                f"bench: {self.config}: {unmatched} spikes are only {name}'s or only the "
                f"reference's, which has {expected}"
            )

    def peer_seconds(self, peer: Peer) -> float:
        folder = self.rig.bench.scratch / peer.name
        output = self.rig.module(peer.module, self.config, folder, *self.options, *peer.options)
        self.check(peer.name, peer.slack)
        if peer not in CORENEURON:
            return float(json.loads((folder / "summary.json").read_text())["seconds"])
        if not (solver := re.search(r"Solver Time : (\S+)", output)):
            sys.exit(f"bench: CoreNEURON did not run; {self.rig.python} needs PyPI's neuron")
        return float(solver[1])

    def rows(self) -> Iterable[str]:
        """One for each simulator, with the faster of its variants."""
        summaries = []
        theirs: dict[Peer, list[float]] = {peer: [] for peer in self.circuit.peers}
        for _ in range(self.rig.bench.repeats):
            for peer, times in theirs.items():
                times.append(self.peer_seconds(peer))
            summaries.append(self.rig.partita(1, self.config, *self.options))
            self.check("partita")
        ours = [summary["seconds"]["run"] for summary in summaries]
        setup = statistics.median(summary["seconds"]["setup"] for summary in summaries)
        work = 1e-6 * summaries[0]["compartments"] * summaries[0]["steps"]
        for name in dict.fromkeys(peer.name for peer in theirs):
            variants = (peer for peer in theirs if peer.name == name)
            best = min(variants, key=lambda peer: statistics.median(theirs[peer]))
            ratios = [their / our for their, our in zip(theirs[best], ours, strict=True)]
            yield (
                f"{setup:8.2f}{statistics.median(ours):8.2f}{work / statistics.median(ours):9.1f}"
                f"{work / statistics.median(theirs[best]):7.1f}{statistics.median(ratios):7.2f} "
                f"{min(ratios):5.2f}-{max(ratios):<5.2f} {name} {' '.join(map(str, best.options))}"
            )


def against_peers(rig: Rig, names: list[str]) -> None:
    rig.require("h5py", "neuron", "arbor")
    print(
        "million compartment-steps per second on one core, and ratios: "
        f"medians of {rig.bench.repeats} alternating runs\n"
    )
    print("circuit       setup s   run s  partita   peer  ratio    range    fastest variant")
    for name in names:
        if CIRCUITS[name].needs_mechanisms and not rig.mechanisms:
            print(f"{name:14}skipped: name the Allen Institute's .mod files with --mechanisms")
            continue
        for row in Comparison(rig, CIRCUITS[name]).rows():
            print(f"{name:13}{row}".rstrip(), flush=True)


def scaling(rig: Rig, names: list[str], copies: list[int]) -> None:
    rig.require("h5py")
    bench = rig.bench
    options = ["--tstop", rig.tstop] if rig.tstop else []
    print(f"medians of {bench.repeats} alternating runs, per compartment; memory of all ranks\n")
    print("ring     ranks   cells  compartments  setup s  ns/step  growth   bytes  growth")
    for name in (name for name in names if not CIRCUITS[name].needs_mechanisms):
        folders = [bench.scratch / f"{name}{count}" for count in copies]
        for count, folder in zip(copies, folders, strict=True):
            rig.module("longer_ring", rig.path(CIRCUITS[name].config), count, folder)
        for ranks in bench.ranks:
            rounds = [
                [rig.partita(ranks, folder / "config.json", *options) for folder in folders]
                for _ in range(bench.repeats)
            ]
            for cost in costs(rounds, "compartments"):
                print(
                    f"{name:9}{ranks:5}{cost.summary['cells']:8}{cost.summary['compartments']:14}"
                    f"{cost.setup:9.2f}{1e9 * cost.time:9.2f}{cost.time_growth:8.2f}"
                    f"{cost.memory:8.0f}{cost.memory_growth:8.2f}",
                    flush=True,
                )
