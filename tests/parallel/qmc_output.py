"""The files and the summary of partita qmc, and what its counts of walkers and steps mean."""

import math
import re
import unittest

import h5py
import numpy as np

from support import systems
from support.command import RANKS
from support.qmc import QmcTest, section

LEGACY = '<project id="helium"><parameter name="driver_version">legacy</parameter></project>'


class Output(QmcTest):
    def test_columns_and_summary(self):
        vmc = section(total_walkers=5, warmupsteps=4, blocks=3, steps=7, substeps=2)
        dmc = section("dmc", total_walkers=20, blocks=2, steps=6, warmupsteps=0, timestep=0.05)
        run = self.simulate(systems.example("dimer", vmc, dmc))
        table, steps = self.table(0), self.table(1, "dmc.dat")
        terms = ["ElecElec", "IonIon", "LocalECP", "NonLocalECP"]
        first = ["index", "LocalEnergy", "LocalEnergy_sq", "LocalPotential", "Kinetic"]
        self.assertEqual(list(table), [*first, *terms, "BlockWeight", "BlockCPU", "AcceptRatio"])
        self.assertEqual((table["index"], table["BlockWeight"]), ((0, 1, 2), (35, 35, 35)))
        np.testing.assert_allclose(
            np.sum([table[name] for name in terms], 0), table["LocalPotential"]
        )
        np.testing.assert_allclose(
            np.add(table["LocalPotential"], table["Kinetic"]), table["LocalEnergy"]
        )
        self.assertAlmostEqual(table["IonIon"][0], 4 / 3.6)

        self.assertEqual((steps["Index"], steps["NumOfWalkers"][:2]), (tuple(range(12)), (20, 20)))
        weights, energies = (
            np.reshape(steps["Weight"], (2, 6)),
            np.reshape(steps["LocalEnergy"], (2, 6)),
        )
        np.testing.assert_allclose(self.table(1)["LocalEnergy"], np.average(energies, 1, weights))
        series = run.summary["series"]
        self.assertEqual([each["method"] for each in series], ["vmc", "dmc"])
        self.assertEqual(
            [each["moves"] for each in series], [5 * 4 * 2 * 25, 4 * sum(steps["NumOfWalkers"])]
        )
        self.assertAlmostEqual(series[0]["energy"], np.mean(table["LocalEnergy"]))
        self.assertIn("too short", run.output)

    def test_the_trial_energy_follows_the_population(self):
        dmc = section("dmc", total_walkers=50, warmupsteps=4, steps=40, timestep=0.1, feedback=2)
        self.simulate(systems.example("helium", section(total_walkers=50, warmupsteps=30), dmc))
        steps = self.table(1, "dmc.dat")
        for k, found in enumerate(steps["TrialEnergy"]):
            window = slice(k if k < 4 else max(4, k - 4), k + 1)
            reference = np.average(steps["LocalEnergy"][window], weights=steps["Weight"][window])
            pull = math.log(50 / steps["Weight"][k]) * (10 if k < 4 else 2)
            self.assertAlmostEqual(found, reference + pull, places=7)

    def test_counts_of_walkers_and_samples(self):
        text = systems.example(
            "helium",
            section(walkers_per_rank=4),
            section(total_walkers=6, blocks=2, samples=25),
            section(steps=2),
        )
        self.simulate(text)
        self.assertEqual(
            [self.table(k)["BlockWeight"] for k in range(3)], [(4 * RANKS,), (18, 18), (12,)]
        )
        vmc = section(total_walkers=4, blocks=2, samples=10, stepsbetweensamples=3)
        text = re.sub("<project.*", LEGACY, systems.example("helium", vmc, section("dmc")))
        self.simulate(text)
        self.assertEqual(
            (self.table(0)["BlockWeight"], self.table(1, "dmc.dat")["NumOfWalkers"]),
            ((16, 16), (10,)),
        )

    def test_legacy_stores_its_samples_and_obeys_total_walkers(self):
        vmc = section("vmc", 'checkpoint="0"', total_walkers=4, samples=30)
        dmc = section("dmc", total_walkers=6)
        self.simulate(re.sub("<project.*", LEGACY, systems.example("helium", vmc, dmc)))
        self.assertEqual(self.table(1, "dmc.dat")["NumOfWalkers"], (6,))
        with h5py.File(self.output(0, "config.h5")) as file:
            self.assertEqual(len(file["state_0/walkers"]), 30)

    def test_vmc_forgets_the_weights_of_dmc(self):
        dmc = section("dmc", total_walkers=4, steps=9, debug_disable_branching="yes")
        self.simulate(systems.example("helium", dmc, section("vmc", 'checkpoint="0"')))
        with h5py.File(self.output(1, "config.h5")) as file:
            self.assertEqual(list(file["state_0/walker_weights"]), [1] * 4)

    def test_each_section_of_a_loop_has_its_own_shift(self):
        turn = [section("linear", total_walkers=32, minwalkers=2, shift_s=s) for s in (1, 100)]
        run = self.simulate(systems.example("helium", '<loop max="2">', *turn, "</loop>"))
        self.assertEqual(re.findall(r"is now (\d+)", run.errors), ["4", "400", "16", "1600"])

    def test_a_drawn_seed_is_printed_and_repeats_the_run(self):
        self.write(
            systems.example("helium", section(total_walkers=3)).replace('<random seed="1"/>', ""),
            "in.xml",
        )
        first, second = self.qmc("in.xml"), self.qmc("in.xml")
        self.assertIn(f"the seed is {first.summary['seed']}", first.errors)
        self.assertNotEqual(first.summary["digest"], second.summary["digest"])
        self.assertEqual(
            self.qmc("in.xml", "--seed", first.summary["seed"]).summary["digest"],
            first.summary["digest"],
        )

    def test_a_run_continues_from_its_walkers_with_the_same_bits(self):
        first = section(
            "dmc", 'checkpoint="0"', total_walkers=9, steps=5, debug_disable_branching="yes"
        )
        second = section("dmc", targetwalkers=9, steps=5)
        self.simulate(systems.example("dimer", first, second))
        expected = self.table(1, "dmc.dat") | {"AvgSentWalkers": None}
        with h5py.File(self.output(0, "config.h5")) as file:
            state = file["state_0"]
            self.assertEqual(
                (state["number_of_walkers"][()], state["walkers"].shape), (9, (9, 4, 3))
            )
            self.assertAlmostEqual(
                sum(state["walker_weights"]), self.table(0, "dmc.dat")["Weight"][-1]
            )
        text = systems.example("dimer", '<mcwalkerset fileroot="dimer.s000"/>', second)
        self.simulate(text.replace('series="0"', 'series="1"'), ranks=2)
        self.assertEqual(self.table(1, "dmc.dat") | {"AvgSentWalkers": None}, expected)

    def test_stored_positions_are_by_electron(self):
        self.simulate(
            systems.all_terms(section("vmc", 'checkpoint="0"', total_walkers=2, timestep=0))
        )
        with h5py.File(self.output(0, "config.h5")) as file:
            self.assertEqual(list(file["state_0/walkers"][1, 3]), [-0.6, -0.5, -2.1])

    def with_wavefunction(self, name, *sections):
        text = systems.example("helium", *sections)
        return re.sub(
            "<wavefunction.*</wavefunction>", f'<include href="{name}"/>', text, flags=re.DOTALL
        )

    def test_the_optimised_wave_function_is_fit_for_include(self):
        linear = section("linear", 'checkpoint="0"', total_walkers=64, warmupsteps=20, steps=100)
        after = section(blocks=2, steps=3)
        self.simulate(
            systems.example("helium", linear, after).replace('id="eHe"', 'id="eHe" optimize="no"')
        )
        expected, optimised = self.table(1) | {"BlockCPU": None}, self.output(0, "opt.xml")
        listed = [
            list(map(float, each.split()))
            for each in re.findall(">([^<]*)</coefficients>", optimised.read_text())
        ]
        self.assertEqual([any(each) for each in listed], [True, False])
        text = self.with_wavefunction(
            optimised.name, '<mcwalkerset fileroot="helium.s000"/>', after
        )
        self.simulate(text.replace('series="0"', 'series="1"'))
        self.assertEqual(self.table(1) | {"BlockCPU": None}, expected)

    def test_a_step_that_goes_too_far_is_undone(self):
        linear = section("linear", total_walkers=64, warmupsteps=20, steps=50, minwalkers=0.9999)
        run = self.simulate(systems.example("helium", f'<loop max="2">{linear}</loop>'))
        self.assertEqual([line.split()[-1] for line in run.messages], ["4", "16"])
        self.assertEqual(self.output(1, "opt.xml").read_text().count(">0 0 0 0 0 0<"), 2)

    def test_parameters_from_a_file_override_those_of_the_input(self):
        with h5py.File(self.folder / "vp.h5", "w") as file:
            file["name_value_lists/parameter_names"] = ["ud_1", "eHe_0"]
            file["name_value_lists/parameter_values"] = [0.25, -0.5]
        text = systems.example("helium", section(total_walkers=3))
        given = text.replace('"Array">0 0', '"Array">0 0.25', 1).replace(
            '"Array">0 0 0', '"Array">-0.5 0 0'
        )
        stored = text.replace(
            "</wavefunction>", '<override_variational_parameters href="vp.h5"/></wavefunction>'
        )
        self.assertEqual(
            self.simulate(stored).summary["digest"], self.simulate(given).summary["digest"]
        )

    def test_max_seconds_ends_the_run_with_its_walkers_stored(self):
        vmc = section("vmc", 'checkpoint="0"', total_walkers=3, blocks=1000, max_seconds=1e-9)
        run = self.simulate(systems.example("helium", vmc, vmc))
        self.assertEqual([each["blocks"] for each in run.summary["series"]], [1])
        self.assertIn("max_seconds", run.messages[0])
        self.assertTrue(self.output(0, "config.h5").exists())


if __name__ == "__main__":
    unittest.main()
