"""Runs a LAMMPS script with partita and with lmp, and compares what they print and write."""

import json
import math
import os
import random
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from support.command import REFERENCE, SKIPPED, CommandTest, Run, launch

EXAMPLES = Path("/usr/share/lammps/examples")
POTENTIALS = Path("/usr/share/lammps/potentials")
ENVIRONMENT = {"LAMMPS_POTENTIALS": str(POTENTIALS)}

# Of 2025 or later. ci/test installs it.
CURRENT_LMP = Path(
    os.environ.get("PARTITA_LMP", Path(__file__).parents[2] / "build/lammps/bin/lmp")
)

EXACT = 1e-10
# Scripts mark the lines that they print with this, to tell them from the programs' own.
MARK = "@ "


def skip_without(*needs):
    """Each need is a program's name or a path."""
    for need in needs:
        if not (need.exists() if isinstance(need, Path) else shutil.which(need)):
            print(f"skipped: {need} is missing")
            sys.exit(SKIPPED)


def skip_without_md_reference():
    skip_without(REFERENCE / "md", POTENTIALS)


def number(word):
    try:
        return float(word)
    except ValueError:
        return None


@dataclass
class Table:
    columns: list
    rows: list

    def __getitem__(self, column):
        place = self.columns.index(column)
        return [row[place] for row in self.rows]

    def until(self, step):
        return Table(self.columns, [row for row in self.rows if row[0] <= step])

    def later_mean(self, column):
        values = self[column][len(self.rows) // 2 :]
        return sum(values) / len(values)


def thermo_tables(text):
    """The finished tables whose first column is the step."""
    tables, table = [], None
    for line in text.splitlines():
        words = line.split()
        if words[:1] == ["Step"]:
            table = Table(words, [])
        elif table and line.startswith("Loop time of"):
            tables.append(table)
            table = None
        elif table and len(words) == len(table.columns):
            row = [number(word) for word in words]
            if None not in row:
                table.rows.append(row)
    return tables


@dataclass
class ScriptRun(Run):
    folder: Path

    @property
    def tables(self):
        return thermo_tables(self.output)

    @property
    def printed(self):
        lines = self.output.splitlines()
        return [line.removeprefix(MARK) for line in lines if line.startswith(MARK)]

    def read(self, name):
        return (self.folder / name).read_text()


def with_all_digits(script):
    """thermo_style resets the format, so it is set anew before every run."""
    pattern = r"^(?=[ \t]*(run|minimize)\s)"
    return re.sub(pattern, "thermo_modify format float %.15g\n", script, flags=re.MULTILINE)


def join(*parts):
    return "".join(dedent(part).strip("\n") + "\n" for part in parts)


def variable_flags(variables):
    return [word for name, value in variables.items() for word in ("-var", name, value)]


class ScriptTest(CommandTest):
    """Every run has a folder of its own. `files` maps names to texts or to paths to copy."""

    lmp_program = os.environ.get("PARTITA_LMP", "lmp")

    def stage(self, script, files):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        for name, content in {**(files or {}), "in.test": script}.items():
            data = content.read_bytes() if isinstance(content, Path) else content
            (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return folder

    def md_in(self, folder, *arguments, env=None, **options):
        summary = folder / "summary.json"
        env = {**ENVIRONMENT, **(env or {})}
        run = self.partita("md", *arguments, "--json", summary, cwd=folder, env=env, **options)
        content = json.loads(summary.read_text()) if summary.exists() else {}
        return ScriptRun(run.status, run.output, run.errors, content, folder)

    def md(self, script, *arguments, files=None, **options):
        return self.md_in(self.stage(script, files), "-in", "in.test", *arguments, **options)

    def simulate(self, script, *arguments, **options):
        run = self.md(script, *arguments, **options)
        self.assertEqual(run.status, 0, run.errors)
        return run

    def lmp(self, script, *arguments, files=None):
        # Before 2023 the default was `delay 10`.
        script = re.sub(r"\A|(?<=^clear\n)", "neigh_modify delay 0\n", script, flags=re.MULTILINE)
        folder = self.stage(script, files)
        env = {**ENVIRONMENT, "OMP_NUM_THREADS": "1", "OMPI_MCA_ess_singleton_isolated": "1"}
        program = self.lmp_program
        flags = ["-in", "in.test", "-log", "none", "-nocite", *arguments]
        done = launch(program, *flags, ranks=1, cwd=folder, env=env)
        self.assertEqual(done.returncode, 0, "lmp failed: " + done.stdout[-1000:] + done.stderr)
        return ScriptRun(0, done.stdout, done.stderr, {}, folder)

    def assert_near(self, ours, theirs, share, what=""):
        self.assertAlmostEqual(ours, theirs, delta=share * abs(theirs), msg=what)

    def assert_same_table(self, ours, theirs, what=""):
        self.assertEqual(ours.columns, theirs.columns, what)
        self.assertEqual(ours["Step"], theirs["Step"], what)
        self.assertTrue(theirs.rows, what)
        limits = [EXACT * max(1, *map(abs, theirs[column])) for column in theirs.columns]
        for our_row, row in zip(ours.rows, theirs.rows, strict=True):
            for column, our, their, limit in zip(ours.columns, our_row, row, limits, strict=True):
                where = f"{what} {column} at step {row[0]:.0f}"
                self.assertAlmostEqual(our, their, delta=limit, msg=where)

    def assert_same_tables(self, ours, theirs):
        self.assertEqual(len(ours), len(theirs))
        for count, pair in enumerate(zip(ours, theirs, strict=True), 1):
            self.assert_same_table(*pair, f"table {count}:")

    def assert_same_lines(self, ours, theirs, what, digits=None):
        """Words are equal, and numbers exact but for the last of the `digits` they were cut to."""
        for count, (our_line, line) in enumerate(zip(ours, theirs, strict=False), 1):
            where = f"{what}:{count}: '{our_line}' should be '{line}'"
            self.assertEqual(len(our_line.split()), len(line.split()), where)
            for our, their in zip(our_line.split(), line.split(), strict=True):
                if our == their:
                    continue
                value = number(their)
                self.assertTrue(value is not None and number(our) is not None, where)
                limit = EXACT * max(1, abs(value))
                if digits and value:
                    limit += 10 ** (math.floor(math.log10(abs(value))) + 1 - digits)
                self.assertAlmostEqual(float(our), value, delta=limit, msg=where)
        self.assertEqual(len(ours), len(theirs), f"lines of {what}")

    def assert_same_file(self, ours, theirs, name, digits=None):
        self.assert_same_lines(
            ours.read(name).splitlines(), theirs.read(name).splitlines(), name, digits
        )


def crystal(cells="0 4 0 4 0 4", boundary="p p p", tilt=None):
    """A warm Lennard-Jones crystal of two types, without an integrator."""
    return join(f"""
        boundary {boundary}
        lattice fcc 0.8442
        region box {f"prism {cells} {tilt}" if tilt else f"block {cells}"}
        create_box 2 box
        create_atoms 1 box
        region left block INF 1.7 INF INF INF INF
        group left region left
        group right subtract all left
        set group left type 2
        mass 1 1.0
        mass 2 1.7
        pair_style lj/cut 2.5
        pair_coeff 1 1 1.0 1.0
        pair_coeff 2 2 0.8 1.05
        velocity all create 1.5 4711
        thermo 20
        """)


def chains(style="full", tilt=None, rings=False, labels=False, coeffs=""):
    """A data file of 50 zigzag chains of four beads, in random order. Some cross the boundary.

    `rings` also bonds each first bead to the third, by a long bond of type 2.
    """
    draw = random.Random(5)
    lengths, (xy, xz, yz) = (7.2, 6.0, 6.0), tilt or (0, 0, 0)
    atoms, velocities, bonds, angles = [], [], [], []
    for index in range(200):
        tag, bead, site, row = index + 1, index % 4, index % 8, index // 8
        y, z = 1.2 * (row % 5) + 0.4 + 0.4 * (site % 2), 1.2 * (row // 5) + 0.6
        image, x = divmod(0.9 * (site + row % 8) + 0.45, lengths[0])
        place = [x + xy * y / lengths[1] + xz * z / lengths[2], y + yz * z / lengths[2], z]
        words = [tag] + [index // 4 + 1] * (style not in ("atomic", "charge"))
        words += [("A", "B")[bead % 2] if labels else 1 + bead % 2]
        words += [(0.4, -0.3, 0.2, -0.3)[bead]] * (style in ("charge", "full"))
        words += [round(value + draw.uniform(-0.02, 0.02), 6) for value in place]
        atoms.append([*words, int(image), 0, 0])
        velocities.append([tag, *(round(draw.gauss(0, 1), 6) for _ in range(3))])
        if bead > 0:
            bonds.append([len(bonds) + 1, 1, tag - 1, tag])
        if bead == 2 and rings:
            bonds.append([len(bonds) + 1, 2, tag, tag - 2])
        if bead > 1:
            angles.append([len(angles) + 1, bead - 1, tag - 2, tag - 1, tag])
    draw.shuffle(atoms)
    draw.shuffle(velocities)

    header = ["200 atoms", "2 atom types"]
    sections = {"Atom Type Labels": [[1, "A"], [2, "B"]]} if labels else {}
    sections |= {"Masses": [[1, 1.0], [2, 1.5]], f"Atoms # {style}": atoms}
    sections["Velocities"] = velocities
    if style not in ("atomic", "charge"):
        header += [f"{len(bonds)} bonds", "2 bond types"]
        sections["Bonds"] = bonds
    if style in ("angle", "molecular", "full"):
        header += [f"{len(angles)} angles", "2 angle types"]
        sections["Angles"] = angles
    header += [f"0 {size} {axis}lo {axis}hi" for size, axis in zip(lengths, "xyz", strict=True)]
    header += [f"{xy} {xz} {yz} xy xz yz"] * bool(tilt)
    blocks = ["Zigzag chains", "\n".join(header)]
    for name, lines in sections.items():
        blocks += [name, "\n".join(" ".join(map(str, line)) for line in lines)]
    return "\n\n".join(blocks) + "\n" + ("\n" + join(coeffs) if coeffs else "")


# The force field for chains("full") in the file chains.data.
MOLECULES = join("""
    atom_style full
    special_bonds lj 0.0 0.3 0.6 coul 0.1 0.5 0.8
    read_data chains.data
    pair_style lj/cut/coul/cut 2.2 2.6
    pair_coeff 1 1 1.0 0.95
    pair_coeff 2 2 0.7 0.9
    bond_style harmonic
    bond_coeff 1 80.0 1.0
    bond_coeff 2 10.0 1.7
    angle_style harmonic
    angle_coeff 1 15.0 125.0
    angle_coeff 2 10.0 110.0
    thermo_style custom step temp evdwl ecoul ebond eangle press pxy
    thermo 20
    """)


def made_up_metal(cells="0 4 0 4 0 4"):
    """A script for an fcc crystal of edge 1.68 and cutoff 2.5, and its files."""
    points, cutoff = 100, 2.5
    fading = [(1 - k / (points - 1)) for k in range(points)]
    values = [0.02 * k * (0.002 * k - 1) for k in range(points)]
    values += [0.5 * each**3 for each in fading] + [each**2 for each in fading]
    lines = ["A made-up metal", "29 60.0 1.68 fcc"]
    lines += [f"{points} 0.1 {points} {cutoff / (points - 1)!r} {cutoff}"]
    lines += [" ".join(f"{v:.12e}" for v in values[k : k + 5]) for k in range(0, len(values), 5)]
    script = join(f"""
        units metal
        lattice fcc 1.68
        region box block {cells}
        create_box 1 box
        create_atoms 1 box
        pair_style eam
        pair_coeff 1 1 metal.eam
        neighbor 0.3 bin
        """)
    return script, {"metal.eam": "\n".join(lines) + "\n"}
