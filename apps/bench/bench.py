#!/usr/bin/env python3
"""Times partita beside its peer, alternating in one run. docs/performance.md has the method."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

import cg
import cg_solution
import checkpoints
import md
import neuro
import qmc
import threads
import weak
from measure import Bench

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    benchmarks = [
        "cg",
        "cg-setup",
        "cg-solution",
        "cg-plugin",
        "checkpoints",
        "md",
        "md-scaling",
        "neuro",
        "neuro-scaling",
        "qmc",
        "qmc-scaling",
        "threads",
        "weak",
    ]
    add("what", nargs="?", default="cg", choices=benchmarks, help="default: cg")
    add("--build", type=Path, default=ROOT / "build/release", help="default: build/release")
    add("--reference", type=Path, default=ROOT.parent / "shared", help="the reference data")
    add("--ranks", type=int, nargs="+", default=[1, 2], help="default: 1 2")
    add("--repeats", type=int, default=5, help="default: 5")
    add("--launcher", type=shlex.split, default=["mpirun"], help="default: mpirun")
    add("--matrices", nargs="+", help="files, grids or diffusion:N")
    add("--sides", type=int, nargs="+", default=[100, 216], help="for cg-setup; default: 100 216")
    add("--petsc", type=Path, help="petsc_cg.c built against another PETSc")
    add("--petsc-launcher", type=shlex.split, help="the launcher of that PETSc's MPI")
    add("--scripts", nargs="+", default=md.SCRIPTS, help="each runs in a copy of its folder")
    add("--var", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="as -var")
    add("--lmp", type=shlex.split, action="append", help="repeatable; default: lmp, 'lmp -sf opt'")
    add("--lmp-launcher", type=shlex.split, help="the launcher of that LAMMPS's MPI")
    circuits = list(neuro.CIRCUITS)
    add("--circuits", nargs="+", default=circuits, choices=circuits, help="default: all")
    add("--python", type=Path, default=sys.executable, help="one with neuron, arbor and h5py")
    add("--mechanisms", type=Path, help="the Allen Institute's .mod files, for bio_450cells")
    add("--tstop", type=float, help="in ms; default: the config's")
    add(
        "--copies",
        type=int,
        nargs="+",
        default=[1, 10],
        help="of cells or walkers, for scaling; default: 1 10",
    )
    add("--inputs", nargs="+", default=qmc.INPUTS, help="XML files, or the reference data's names")
    add("--qmcpack", type=Path, help="the QMCPACK program")
    add("--cases", nargs="+", default=weak.CASES, choices=weak.CASES, help="for weak; default: all")
    add("--weak-ranks", type=int, nargs="+", default=[2, 8, 27, 64], help="default: 2 8 27 64")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            given.build, given.reference, Path(scratch), given.launcher, given.ranks, given.repeats
        )
        variables = [word for pair in given.var for word in ("-var", *pair)]
        rig = neuro.Rig(bench, given.python, given.mechanisms, given.tstop)
        if given.what == "weak":
            weak.count(rig, given.cases, given.weak_ranks)
        elif given.what == "threads":
            threads.compare(rig)
        elif given.what == "checkpoints":
            checkpoints.measure(rig)
        elif given.what == "qmc":
            qmc.against_qmcpack(bench, given.qmcpack, given.inputs)
        elif given.what == "qmc-scaling":
            qmc.scaling(bench, given.inputs, given.copies)
        elif given.what == "neuro":
            neuro.against_peers(rig, given.circuits)
        elif given.what == "neuro-scaling":
            neuro.scaling(rig, given.circuits, given.copies)
        elif given.what == "md":
            launcher = given.lmp_launcher or given.launcher
            peers = [md.Peer(command, launcher) for command in given.lmp or md.PEERS]
            md.against_lammps(bench, peers, given.scripts, variables)
        elif given.what == "md-scaling":
            md.scaling(bench, given.scripts, variables)
        elif given.what == "cg-setup":
            cg.setup_and_size(bench, given.sides)
        else:
            program = given.petsc or bench.program("petsc_cg")
            peer = cg.Peer(program, given.petsc_launcher or given.launcher)
            if given.what == "cg-solution":
                cg_solution.best_against_best(bench, peer, given.matrices or cg_solution.MATRICES)
            elif given.what == "cg-plugin":
                cg_solution.inside_petsc(bench, peer, given.matrices or ["diffusion:100"])
            else:
                cg.against_petsc(bench, peer, given.matrices or cg.MATRICES)


if __name__ == "__main__":
    main()
