"""Small runs that use all that a checkpoint must hold, and the comparison of what they leave."""

import json
import re
import shutil
from pathlib import Path

import h5py

from support import circuits
from support.command import CommandTest
from support.md_scripts import EVERYDAY, TRIPLET_FILES, covalent
from support.qmc import EXAMPLES, read_table, section, with_sections

DATA = Path(__file__).resolve().parents[1] / "data"
STOPPED = 3

# Its lists go stale between rebuilds, so that a restart must have the very same ones.
LIQUID = """\
variable heat index 3
lattice fcc 0.8
region all block 0 3 0 3 0 3
create_box 2 all
create_atoms 1 box
mass * 1
region half block 0 1.4 INF INF INF INF
set region half type 2
group left region half
pair_style lj/cut 2
pair_coeff * * 1 1
neighbor 0.02 bin
neigh_modify every 4 check no
velocity all create ${heat} 5
compute far all msd com yes
compute pairs all rdf 5
fix move all npt temp 1 2 0.5 x 1 2 2 y 1 1 2
fix mean all ave/time 2 2 4 c_pairs[*] mode vector ave running file pairs.txt
fix kept all vector 2 c_far[4]
dump all all custom 5 atoms.txt id x vx fx ix
dump each left xyz 7 left.*.xyz
thermo_style custom step temp pe press vol f_move c_far[4]
thermo 3
run 9
variable turn loop 2
label again
variable width equal lx
region slab${turn} block 0 $(lx/2) INF INF INF INF units box
group slab region slab${turn}
fix push slab addforce $(temp) 0 0
log turns.log append
if "${width} > 1" then "run 3" "print 'turn ${turn} ended at $(pe)'"
log made.txt
echo none
print "variable heat${turn} equal $(temp)"
log none
include made.txt
echo log
log log.lammps append
velocity all scale $(temp*1.1)
next turn
jump SELF again
print "$(f_kept[3]) $(step)"
run 0
include second.txt
"""
SECOND = """\
write_data liquid.data
clear
boundary p p s
pair_style lj/cut 2
read_data liquid.data
thermo 2
minimize 0 0 4 100
min_style fire
minimize 0 0 4 100
mass 1 2
write_data liquid.data
fix move all nve
fix cool all temp/rescale 2 1 1 0 0.5
thermo_style custom step temp pe lz f_cool
run 5
pair_style soft 1.2
pair_coeff * * 1
variable height equal ramp(1,30)
fix grow all adapt 2 pair soft a * * v_height
run 5
unfix grow
run 3
"""
MOLECULES = """\
atom_style full
read_data trimers.data
replicate 2 2 1
pair_style lj/cut/coul/cut 2
pair_coeff * * 1 1
bond_style harmonic
bond_coeff 1 50 1
angle_style cosine
angle_coeff 1 2
special_bonds lj/coul 0 0.5 1
neigh_modify every 3 check no
fix move all nve
fix heat all langevin 1 2 1 5
thermo 4
run 10
write_data end.data
"""


def cg_case(*options):
    return lambda folder: ["cg", "poisson7:9", "--block-rows", 16, "-o", "x.mtx", *options]


def liquid(folder):
    (folder / "in.liquid").write_text(LIQUID)
    (folder / "second.txt").write_text(SECOND)
    return ["md", "in.liquid", "-screen", "screen.txt"]


def molecules(folder):
    (folder / "in.molecules").write_text(MOLECULES)
    shutil.copy(DATA / "trimers.data", folder)
    return ["md", "in.molecules"]


def everyday(folder):
    script = f"""{EVERYDAY}restart 5 a.restart b.restart
run 12
clear
read_restart b.restart
fix move all nve
fix tie right spring/self 0.5
run 0
compute turns all vacf
variable band atom 5-2*(step>5)
compute bands all chunk/atom v_band
fix bands all ave/chunk 1 1 1 bands vx
run 2
fix rows all ave/time 1 1 1 f_bands[2] mode vector
run 2
clear
{covalent("sw", "A B")}run 2
fix relax all box/relax aniso 0
minimize 0 0 3 20
"""
    for name, text in {"in.everyday": script, **TRIPLET_FILES}.items():
        (folder / name).write_text(text)
    return ["md", "in.everyday"]


def metal(folder):
    shutil.copytree(EXAMPLES.parent / "md", folder, dirs_exist_ok=True)
    return ["md", "in.metal", "-var", "cells", 3, "-var", "steps", 8]


def circuit_case(make, tstop):
    def write(folder):
        circuit = make()
        circuit.config["output"]["spikes_file_csv"] = "spikes.csv"
        return ["neuro", circuit.write(folder).name, "--tstop", tstop]

    return write


def channels(folder):
    shutil.copytree(EXAMPLES.parent / "neuro", folder, dirs_exist_ok=True)
    return ["neuro", "config.json", "--tstop", 15]


def qmc_case(name, *sections):
    def write(folder):
        shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)
        (folder / name).write_text(with_sections((EXAMPLES / name).read_text(), *sections))
        return ["qmc", name, "--seed", 7]

    return write


CASES = {
    "cg": {
        "jacobi": cg_case(),
        "amg": cg_case("--pc", "amg"),
        "pipelined": cg_case("--method", "pipelined", "--rtol", 1e-14),
    },
    "md": {"liquid": liquid, "molecules": molecules, "metal": metal, "everyday": everyday},
    "neuro": {
        "mixed": circuit_case(circuits.mixed, 16),
        "gaps": circuit_case(lambda: circuits.coupled(3), 10),
        "channels": channels,
    },
    "qmc": {
        "dimer": qmc_case(
            "dimer.xml",
            '<loop max="2">',
            section("linear", total_walkers=1400, warmupsteps=1, blocks=2, steps=4, timestep=1),
            "</loop>",
            section("vmc", 'checkpoint="1"', total_walkers=5, samples=15, warmupsteps=2, steps=3),
            section(
                "dmc",
                total_walkers=12,
                warmupsteps=2,
                blocks=3,
                steps=3,
                timestep=0.1,
                nonlocalmoves="v1",
            ),
        ),
        "crystal": qmc_case("crystal.xml", section(total_walkers=9, blocks=2, steps=3)),
    },
}

TIMINGS = re.compile(r"^(Loop time of \S+ on \d+|Performance:.*|\w+ *\|.*\n)", re.MULTILINE)
UNSTEADY_COLUMNS = {"BlockCPU", "AvgSentWalkers"}


def datasets_of(path):
    found = {}

    def note(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item[...].tobytes()

    with h5py.File(path) as file:
        file.visititems(note)
    return found


def content_of(path):
    if path.suffix in (".h5", ".restart"):
        return datasets_of(path)
    if path.suffix == ".dat":
        return {k: v for k, v in read_table(path).items() if k not in UNSTEADY_COLUMNS}
    return TIMINGS.sub("", path.read_text())


def without_timings(summary):
    unsteady = ["ranks", "threads", "devices", "seconds", "bytes", "kernels", "ordering", "format"]
    return {
        key: [without_timings(row) for row in value] if isinstance(value, list) else value
        for key, value in summary.items()
        if key not in unsteady
    }


class RestartTest(CommandTest):
    SOLVER = ""

    def fresh(self, case):
        """Makes a case's input in a new folder, and gives its arguments."""
        self.place = self.folder / "run"
        shutil.rmtree(self.place, ignore_errors=True)
        self.place.mkdir()
        self.saved = self.folder / "saved.h5"
        self.saved.unlink(missing_ok=True)
        return CASES[self.SOLVER][case](self.place)

    def go(self, *arguments, **options):
        summary = self.folder / "summary.json"
        summary.unlink(missing_ok=True)
        run = self.partita(*arguments, "--json", summary, cwd=self.place, **options)
        run.summary = json.loads(summary.read_text()) if summary.exists() else {}
        return run

    def stop_soon(self, *arguments, **options):
        """Runs one step, from the last checkpoint if there is one."""
        restart = ["--restart", self.saved] if self.saved.exists() else []
        saving = ["--checkpoint", self.saved, "--max-seconds", 0]
        return self.go(*arguments, *restart, *saving, **options)

    def outcome(self, run):
        self.assertEqual(run.status, 0, run.errors)
        files = [
            path for path in self.place.rglob("*") if path.is_file() and path.suffix != ".part"
        ]
        found = {str(path.relative_to(self.place)): content_of(path) for path in files}
        return found | {"summary": without_timings(run.summary)}

    def assert_same(self, run, expected):
        found = self.outcome(run)
        self.assertEqual(set(found), set(expected))
        for name in expected:
            self.assertEqual(found[name], expected[name], name)
