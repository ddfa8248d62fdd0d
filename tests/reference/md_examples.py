"""LAMMPS's example scripts on 1 and 3 ranks, against lmp on one."""

import re
import unittest

from support.lammps import EXAMPLES, ScriptTest, skip_without, with_all_digits

# Chaos takes over after these steps.
COMPARED = 200

EXACT = [
    "melt/in.melt",
    "crack/in.crack",
    "flow/in.flow.couette",
    "friction/in.friction",
    "indent/in.indent",
    "shear/in.shear",
    "UNITS/in.ar.lj",
    "UNITS/in.ar.metal",
    "COUPLE/simple/in.lj",
    "message/in.message",
    "wall/in.wall.specular",
    "balance/in.balance.neigh.static",
    "balance/in.balance.group.dynamic",
    "micelle/in.micelle",
]
RDF = "rerun/in.rdf.first"
CHAIN = "COUPLE/multiple/in.chain"
INTERFACE = "PACKAGES/rhok/in.setup"
VISCOSITY = "VISCOSITY/in.einstein.2d"
DIFFUSION = "DIFFUSE/in.msd.2d"


def adapt(script, steps):
    """Prints all digits, and often in the first run. All runs together take `steps` at most."""
    lines, interval, first = [], "thermo 0", True
    for line in script.splitlines():
        words = line.split()
        if words[:1] == ["thermo"]:
            interval = line
        if words[:1] == ["run"]:
            if steps is not None and words[1].isdigit():
                count = min(int(words[1]), steps)
                steps -= count
                line = " ".join(["run", str(count), *words[2:]])
            if first:
                line, first = f"thermo 10\n{line}\n{interval}", False
        lines.append(line)
    return with_all_digits("\n".join(lines) + "\n")


class Example(ScriptTest):
    def check(self, name, judge, steps=None, edit=str):
        """Calls judge(ours, theirs) for each rank count."""
        path = EXAMPLES / name
        script = adapt(edit(path.read_text()), steps)
        inputs = re.findall(r"^(?:read_data|pair_coeff \* \*)\s+([A-Za-z]\S*)", script, re.M)
        files = {each: path.parent / each for each in inputs}
        flags = ["-var", "t", 1.2] if name == CHAIN else []
        theirs = self.lmp(script, *flags, files=files)
        for ranks in (1, 3):
            with self.subTest(name, ranks=ranks):
                ours = self.simulate(script, *flags, "--threads", 1, files=files, ranks=ranks)
                self.assertEqual(
                    [table.columns for table in ours.tables],
                    [table.columns for table in theirs.tables],
                )
                judge(ours, theirs)

    def same_start(self, ours, theirs):
        left = COMPARED
        for our, their in zip(ours.tables, theirs.tables, strict=True):
            first, last = their["Step"][0], their["Step"][-1]
            self.assert_same_table(our.until(first + left), their.until(first + left))
            left -= last - first
            if left < 0:
                break

    def same_first_row(self, ours, theirs):
        self.assert_same_table(ours.tables[0].until(0), theirs.tables[0].until(0))

    def same_rdf(self, ours, theirs, digits=6):
        self.same_start(ours, theirs)
        self.assertEqual(len(theirs.read("rdf.first").splitlines()), 54)
        self.assert_same_file(ours, theirs, "rdf.first", digits)

    def same_means(self, *means):
        """A judge of the first row, and of each (table, column, tolerance)."""

        def judge(ours, theirs):
            self.same_first_row(ours, theirs)
            for table, column, share in means:
                pair = (run.tables[table].later_mean(column) for run in (ours, theirs))
                self.assert_near(*pair, share, column)

        return judge


class Exact(Example):
    def test_the_first_steps(self):
        for name in EXACT:
            self.check(name, self.same_start, COMPARED)

    def test_the_rdf_file(self):
        def average_sooner(script):
            return re.sub(r"(ave/time\s+)\d+ 10 \d+", rf"\g<1>20 10 {COMPARED}", script)

        self.check(RDF, self.same_rdf, COMPARED, average_sooner)


class Minimised(Example):
    def test_quenched_liquids(self):
        def judge(ours, theirs):
            self.same_start(ours, theirs)
            self.assert_near(ours.tables[1]["E_pair"][-1], theirs.tables[1]["E_pair"][-1], 0.03)

        self.check("min/in.min", judge)
        self.check("fire/in.fire", judge)

    def test_an_indented_crystal(self):
        def judge(ours, theirs):
            self.same_first_row(ours, theirs)
            for our, their in zip(ours.tables, theirs.tables, strict=True):
                self.assert_near(our["TotEng"][-1], their["TotEng"][-1], 0.15)

        self.check("indent/in.indent.min", judge)


class Statistical(Example):
    def test_large_systems(self):
        self.check(CHAIN, self.same_means((0, "Temp", 0.02)), COMPARED)
        self.check(INTERFACE, self.same_means((0, "Temp", 0.05)), COMPARED)

    def test_small_systems_start_alike(self):
        self.check(VISCOSITY, self.same_first_row, COMPARED)
        self.check(DIFFUSION, self.same_first_row, COMPARED)


class FullLength(Example):
    def test_exact_scripts_run_to_their_end(self):
        def judge(ours, theirs):
            self.same_start(ours, theirs)
            for our, their in zip(ours.tables, theirs.tables, strict=True):
                self.assertEqual(our["Step"], their["Step"])

        for name in EXACT:
            self.check(name, judge)

    def test_the_rdf_file(self):
        # By step 1000 a pair changes its bin even between two runs of lmp, in the fifth digit.
        self.check(RDF, lambda ours, theirs: self.same_rdf(ours, theirs, digits=4))

    def test_chains(self):
        self.check(CHAIN, self.same_means((0, "Temp", 0.02)))

    def test_an_interface(self):
        self.check(INTERFACE, self.same_means((0, "Temp", 0.05)))

    def test_micelles(self):
        self.check("micelle/in.micelle", self.same_means((0, "Temp", 0.05), (1, "Temp", 0.05)))

    def test_diffusion(self):
        self.check(DIFFUSION, self.same_means((0, "Temp", 0.02), (1, "c_msd[4]", 0.25)))

    def test_viscosity(self):
        def judge(ours, theirs):
            self.same_means((0, "Temp", 0.03))(ours, theirs)
            self.assertGreater(float(re.search(r"viscosity: (\S+)", ours.output)[1]), 0)

        # Only the first run has a thermostat. The second is cut to a fifth, for the time limit.
        self.check(VISCOSITY, judge, 110_000)


if __name__ == "__main__":
    skip_without("lmp", EXAMPLES)
    unittest.main()
