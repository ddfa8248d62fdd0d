"""What partita qmc refuses, what it warns of, and how a run fails."""

import re
import unittest

import h5py

from support import systems
from support.command import RANKS
from support.qmc import EXAMPLES, QmcTest, section

SHORT = section(total_walkers=3)


class Input(QmcTest):
    def refuse_each(self, text, changes):
        """Each change is the old text, the new one, and a phrase of the message."""
        for old, new, phrase in changes[:: 1 if RANKS == 1 else 4]:
            with self.subTest(new):
                self.assertIn(old, text)
                self.assert_refused(self.attempt(text.replace(old, new, 1)), phrase)

    def test_the_line_is_named(self):
        text = systems.example("helium", SHORT).replace('rcut="5"', 'rcut="five"', 1)
        line = text[: text.index("five")].count("\n") + 1
        self.assert_refused(self.attempt(text), f"in.xml:{line}:", "five")

    def test_molecules(self):
        self.refuse_each(
            systems.example("dimer", SHORT),
            [
                ("</simulation>", "", "XML"),
                ("<random", "<randmo", "randmo"),
                ('seed="1"', 'seed="x"', "seed"),
                ("<random", '<include href="absent.xml"/><random', "absent.xml"),
                ("<random", '<include href="in.xml"/><random', "second"),
                ("<random", '<mcwalkerset fileroot="absent"/><random', "absent.config.h5"),
                ("0 0 -1.8  0 0 1.8", "0 0 1.8", "numbers"),
                ("0 0 -1.8  0 0 1.8", "0 0 1.8 0 0 1.8", "two ions"),
                ("0 0 -1.8", "0 0 nan", "nan"),
                ('name="e"', 'name="e" spinor="yes"', "spinor"),
                ('name="u" size="2"', 'name="u" size="3"', "too few"),
                ('name="u" size="2"', 'name="u" size="-2"', "size"),
                ('"charge">2', '"charge">3', "zval"),
                ('transform="no"', 'cuspCorrection="yes"', "cuspCorrection"),
                ('type="MolecularOrbital"', 'type="free"', "periodic"),
                ('<sposet name="bonds"', '<sposet name="bonds" index_min="1"', "index_min"),
                ("<coefficient ", '<occupation mode="excited"/><coefficient ', "excited"),
                ("1 0 0  0.1 ", "", "coefficients"),
                ('sposet="bonds"', 'sposet="other"', "other"),
                ('sposet="bonds"', 'ref="bonds"', "names no"),
                ("<random", '<qmcsystem dim="2"/><random', "dim"),
                ("</simulation>", "<init/></simulation>", "after a section"),
                ('angular="spherical"', 'expandYlm="pyscf"', "pyscf"),
                ("<slaterdeterminant>", "<backflow/><slaterdeterminant>", "backflow"),
                ('function="Bspline"', 'function="kSpace"', "kSpace"),
                ('rcut="7" size="5"', 'size="5"', "rcut"),
                ("0.4 0.2 0.1 0.05 0.02", "0.4 0.2", "5"),
                ('speciesB="d"', 'speciesB="q"', "'q'"),
                ('format="xml"', 'format="xml" DLA="yes"', "DLA"),
                ('X.xml"', 'X.xml" nrule="9"', "nrule"),
                ('X.xml"', 'Y.xml"', "Y.xml"),
                ('X.xml"', 'gas.xml"', "no pseudopotential"),
                (f'<pseudo elementType="X" href="{EXAMPLES}/X.xml"/>', "", "'X'"),
            ],
        )

    def test_a_fault_in_the_last_section_stops_the_first(self):
        faults = {
            section("rmc"): "rmc",
            section().replace("pbyp", "allp"): "allp",
            section(blocks=0): "blocks",
            section(blocks=2.5): "blocks",
            section(stpes=3): "stpes",
            section(timestep=-1): "timestep",
            section(steps=1, samples=99): "samples",
            section(total_walkers=7, walkers_per_rank=2): "total_walkers",
            section("dmc", timestep=0): "timestep",
            section("dmc", nonlocalmoves="v2"): "v2",
            section("dmc", reconfiguration="yes"): "reconfiguration",
            section("dmc", branching_cutoff_scheme="ZSGMA"): "ZSGMA",
            section("linear", MinMethod="descent"): "descent",
        }
        changes = [("</simulation>", f"{new}</simulation>", name) for new, name in faults.items()]
        self.refuse_each(systems.example("dimer", SHORT), changes)

    def test_cells(self):
        self.refuse_each(
            systems.example("gas", SHORT),
            [
                ("p p p", "p p n", "bconds"),
                ('condition="38">2', 'condition="38">0', "rs"),
                ('condition="38"', 'condition="38" units="A"', "units"),
                ('type="free"', 'type="free" twistnum="1"', "twistnum"),
                ('size="6"', 'size="6" rcut="9"', "Wigner-Seitz"),
                ('name="waves"', 'name="waves" twist="0.1 0 0"', "twist"),
            ],
        )

    def test_splines(self):
        path = self.folder / "empty.h5"
        systems.write_empty_lattice(path)
        text = systems.empty_lattice(7, 7, 'meshfactor="1"')
        extras = {
            'twist="0.25 0 0"': "complex",
            'twist="0 0 0.5"': "k-points",
            'twistnum="99"': "twistnum",
            'hybridrep="yes"': "hybridrep",
            'meshfactor="1e9"': "meshfactor",
        }
        changes = [('meshfactor="1"', new, phrase) for new, phrase in extras.items()]
        changes += [
            ('tilematrix="3', 'tilematrix="2', "tilematrix"),
            ('set="0"', 'set="1"', "spindataset"),
            ('set="0"', 'set="0" twist="0.25 0 0"', "twist"),
        ]
        self.refuse_each(text, changes)
        self.assert_refused(self.attempt(systems.empty_lattice(25, 0, "")), "bands")
        with h5py.File(path, "r+") as file:
            del file["electrons/kpoint_29/spin_0/state_0"]
        self.assert_refused(self.attempt(text), "empty.h5", "state_0")
        path.write_bytes(path.read_bytes()[:5000])
        self.assert_refused(self.attempt(text), "empty.h5")

    def test_observables_and_unknown_attributes_get_a_warning_and_hints_none(self):
        hints = section(
            "linear",
            'gpu="yes"',
            total_walkers=3,
            crowds=2,
            usebuffer="yes",
            exp0=-6,
            minwalkers=0,
            line_search="no",
        )
        text = systems.example("helium", hints)
        self.assertEqual(self.simulate(text).messages, [])
        text = text.replace("</hamiltonian>", '<estimator type="gofr" name="g"/></hamiltonian>')
        run = self.simulate(text.replace('name="J2"', 'name="J2" colour="red"'))
        self.assertEqual(len(run.messages), 2, run.errors)
        self.assertRegex(
            run.errors, r"(?s)warning: in.xml:\d+: .*colour.*warning: in.xml:\d+: .*gofr"
        )

    def test_unequal_values_with_one_id_cannot_be_optimised(self):
        text = systems.example("dimer", section("linear")).replace('id="eX"', 'id="ud"')
        self.assert_refused(self.attempt(text), "same id")

    def test_an_ion_without_charge_or_near_a_wall_gets_a_warning(self):
        text = systems.example("helium", SHORT)
        bare = text.replace('<parameter name="charge">2</parameter>', "")
        self.assertIn("no charge", self.simulate(bare).errors)
        box = """<simulationcell><parameter name="lattice">20 0 0 0 20 0 0 0 20</parameter>
            <parameter name="bconds">n n n</parameter></simulationcell><random"""
        text = text.replace("<random", box)
        self.assertIn("inside", self.simulate(text.replace(">0 0 0<", ">9 9 1<")).errors)
        self.assertEqual(self.simulate(text.replace(">0 0 0<", ">9 9 9<")).messages, [])

    def test_dmc_without_a_count_of_walkers_gets_a_warning(self):
        run = self.simulate(systems.example("helium", section(), section("dmc")))
        self.assertIn("only 8 walkers", run.errors)

    def test_check_runs_nothing(self):
        run = self.simulate(systems.example("gas"), "--check")
        self.assertEqual((run.summary["series"], list(self.folder.glob("gas.*"))), ([], []))


class Failures(QmcTest):
    def test_a_population_dies_out(self):
        dmc = section(
            "dmc", total_walkers=1, warmupsteps=0, steps=100000, timestep=0.5, feedback=1e-3
        )
        run = self.attempt(systems.example("helium", SHORT, dmc))
        self.assert_fails(run, 1, "series 1", "died out", "more walkers")
        self.assertEqual((run.summary["status"], len(run.summary["series"])), ("population", 1))

    def test_a_population_explodes(self):
        """The feedback overshoots."""
        dmc = section("dmc", targetwalkers=200, warmupsteps=0, steps=9, timestep=0.1, feedback=50)
        run = self.attempt(systems.example("helium", SHORT, dmc))
        self.assert_fails(run, 1, "exploded", "timestep", "feedback")

    def test_an_energy_is_not_finite(self):
        for method in "vmc", "linear", "dmc":
            text = systems.example("dimer", section(method, total_walkers=3))
            text = re.sub("1 0 0 -0.3.*", "0 0 0 0 0 0 0 0", text)
            self.assert_fails(self.attempt(text), 1, "not finite", "orbitals")

    def test_output_cannot_be_written(self):
        text = systems.example(
            "helium", section("linear", 'checkpoint="0"', total_walkers=3, minwalkers=0)
        )
        for ending in "scalar.dat", "config.h5", "opt.xml":
            self.setUp()
            (self.folder / f"helium.s000.{ending}").mkdir()
            self.assert_fails(self.attempt(text), 1, ending, "cannot be written")


if __name__ == "__main__":
    unittest.main()
