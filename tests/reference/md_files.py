"""Other programs read what partita writes: ASE its dumps, and lmp its data files."""

import json
import sys
import unittest

from support.command import launch
from support.lammps import (
    MOLECULES,
    ScriptTest,
    chains,
    crystal,
    join,
    skip_without,
    with_all_digits,
)

TILT = (1.8, -0.9, 1.2)
READ_FRAMES = """
import json, sys, ase.io
frames = ase.io.read(sys.argv[1], index=":", format=sys.argv[2])
print(json.dumps([[each.cell.tolist(), each.positions.tolist()] for each in frames]))
"""


def python_with_ase():
    """Debian's package serves the system's Python alone."""
    for python in (sys.executable, "/usr/bin/python3"):
        if launch("env", python, "-c", "import ase", ranks=1).returncode == 0:
            return python
    return None


def section(data, name):
    """A data file's section, as rows of numbers in the order of their first."""
    blocks = data.strip().split("\n\n")
    place = next(k for k, block in enumerate(blocks) if block.partition("#")[0].strip() == name)
    return sorted([float(word) for word in line.split()] for line in blocks[place + 1].splitlines())


class Dumps(ScriptTest):
    def assert_close(self, rows, expected):
        # Dumps hold six digits.
        for row, wanted in zip(rows, expected, strict=True):
            for value, each in zip(row, wanted, strict=True):
                self.assertAlmostEqual(value, each, delta=2e-5)

    def test_ase_finds_the_positions_and_the_cell(self):
        python = python_with_ase() or self.skipTest("ASE is missing")
        # The atoms fly free and stay inside the box, so that the second frame is known too.
        script = join("""
            read_data chains.data
            pair_style soft 1.0
            pair_coeff * * 0.0
            velocity all set 0.5 -1.0 2.0 units box
            fix move all nve
            dump a all atom 10 atom.dump
            dump b all custom 10 custom.dump id type x y z vx vy vz
            dump c all custom 10 scaled.dump id type xs ys zs
            dump d all xyz 10 atoms.xyz
            dump_modify d sort id
            run 10
            """)
        for tilt in (None, TILT):
            data = chains("atomic", tilt)
            xy, xz, yz = tilt or (0, 0, 0)
            start = [row[2:5] for row in section(data, "Atoms")]
            end = [[x + 0.025, y - 0.05, z + 0.1] for x, y, z in start]
            folder = self.simulate(script, files={"chains.data": data}, ranks=3).folder
            for name in ("atom.dump", "custom.dump", "scaled.dump", "atoms.xyz"):
                with self.subTest(name, tilt=tilt):
                    form = "lammps-dump-text" if name.endswith(".dump") else "xyz"
                    path = self.with_elements(folder / name) if form == "xyz" else folder / name
                    done = launch(python, "-c", READ_FRAMES, path, form, ranks=1)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    frames = json.loads(done.stdout)
                    for (cell, positions), expected in zip(frames, (start, end), strict=True):
                        self.assert_close(positions, expected)
                        if form != "xyz":
                            self.assert_close(cell, [[7.2, 0, 0], [xy, 6, 0], [xz, yz, 6]])

    def with_elements(self, path):
        """An xyz dump has type numbers, as lmp's does, and ASE takes only elements' symbols."""
        text = path.read_text().replace("\n1 ", "\nH ").replace("\n2 ", "\nHe ")
        return self.write(text, "elements.xyz")


class DataFiles(ScriptTest):
    def check(self, system, styles, files=None):
        """Both programs go on from the written file as partita does from memory."""
        go_on = join("""
            thermo_style custom step atoms temp evdwl ecoul ebond eangle press pxy vol xy xz yz
            fix move all nve
            reset_timestep 0
            thermo 10
            run 20
            """)
        script = join(system, "fix move all nve\nrun 100\nwrite_data out.data", go_on)
        writer = self.simulate(with_all_digits(script), files=files, ranks=3)
        reading = with_all_digits(join(styles, "read_data out.data", go_on))
        written = {"out.data": writer.read("out.data")}
        self.assert_same_table(writer.tables[1], self.lmp(reading, files=written).tables[0])
        self.assert_same_table(writer.tables[1], self.simulate(reading, files=written).tables[0])
        return written["out.data"]

    def test_atomic(self):
        for tilt in (None, "1 -1 1"):
            with self.subTest(tilt=tilt):
                self.check(crystal(tilt=tilt), "pair_style lj/cut 2.5")

    def test_full_with_bonds_angles_and_coeffs(self):
        styles = """
            atom_style full
            special_bonds lj 0.0 0.3 0.6 coul 0.1 0.5 0.8
            pair_style lj/cut/coul/cut 2.2 2.6
            bond_style harmonic
            angle_style harmonic
            """
        for tilt in (None, TILT):
            with self.subTest(tilt=tilt):
                files = {"chains.data": chains(tilt=tilt)}
                data = self.check(MOLECULES, styles, files)
                script = join(MOLECULES, "fix move all nve\nrun 100\nwrite_data out.data")
                theirs = self.lmp(script, files=files).read("out.data")
                # The molecules' ids and the image flags do not show in an energy.
                self.assertEqual(
                    [row[:4] + row[7:] for row in section(data, "Atoms")],
                    [row[:4] + row[7:] for row in section(theirs, "Atoms")],
                )


if __name__ == "__main__":
    skip_without("lmp")
    unittest.main()
