"""The lines of the reference data's expected.tsv, from its inputs as they are."""

import csv
import unittest

from support.command import skip_without_reference
from support.qmc import CASES, QmcTest, section, statistic, with_sections

SLOW = (
    "heg14/heg-short-SJ-dmc.xml",
    "H2O/dmc_no.xml",
    "H2O/dmc_v0.xml",
    "H2O/dmc_v1.xml",
    "H2O/continue_2.xml",
    "Li2_STO_ae/Li2.STO.short.in.xml",
    "LiH_ae_pyscf/vmc_short_noj.in.xml",
    "diamondC_1x1x1_pp/qmc_short_vmc_dmc.in.xml",
    "diamondC_1x1x1_pp/qmc_short_optbatch.in.xml",
    "diamondC_2x1x1_pp/qmc_short_vmcbatch_dmcbatch.in.xml",
)
RUN_BEFORE = {"H2O/continue_2.xml": "continue_1.xml"}


def expected_lines():
    """By input. The lines without one are closed forms, which other tests hold."""
    lines = {}
    with (CASES.parent / "expected.tsv").open() as file:
        for line in csv.DictReader(file, delimiter="\t"):
            if line["input"] != "-":
                lines.setdefault(line["input"], []).append(line)
    return lines


class Expected(QmcTest):
    def compare(self, run, lines):
        series = {each["series"]: each for each in run.summary["series"]}
        for line in lines:
            own, expected = (
                series[int(line["series"])],
                (float(line["value"]), float(line["error"])),
            )
            first = max(own["discarded_blocks"], own["blocks"] // 10)
            found = statistic(self.table(own["series"]), line["quantity"], first)
            print(
                *list(line.values())[:3], "{:.7f} +- {:.7f} for {} +- {}".format(*found, *expected)
            )
            self.assert_agrees(found, expected, line["quantity"])
            if line["quantity"] == "LocalEnergy":
                self.assert_agrees((own["energy"], own["error"]), expected, "the summary")

    def check(self, is_wanted):
        for name, lines in expected_lines().items():
            if is_wanted(name):
                with self.subTest(name):
                    self.setUp()
                    text = self.take_case(name)
                    if name in RUN_BEFORE:
                        self.simulate((self.folder / RUN_BEFORE[name]).read_text())
                    self.compare(self.simulate(text), lines)


class Quick(Expected):
    def test_inputs_that_take_seconds(self):
        self.check(lambda name: name not in SLOW)

    def test_the_exact_line_of_a_slow_input(self):
        self.simulate(with_sections(self.take_case("Li2_STO_ae/Li2.STO.short.in.xml"), section()))
        self.assertAlmostEqual(self.table(0)["IonIon"][0], 1.7818253811, places=9)

    def test_a_restart_repeats_the_energies(self):
        self.simulate(self.take_case("diamondC_1x1x1_pp/qmc_short_batch.in.xml"))
        before = self.table(1)
        self.simulate(self.take_case("diamondC_1x1x1_pp/qmc_short_batch.restart.xml"), ranks=2)
        for name in "Kinetic", "ElecElec", "LocalECP":
            self.assertEqual(self.table(2)[name], before[name])

    def test_refused_inputs_name_the_feature(self):
        features = {
            "backflow/heg-short-SJB.xml": "backflow",
            "complex_twist/heg_twist.xml": "twist",
            "cusp_correction/vmc_short_noj.in.xml": "cuspCorrection",
            "multideterminant/optm-batch-OneShiftOnly.xml": "multideterminant",
            "rpa_jastrow/heg.rpa.rs5.xml": "rpa",
        }
        for name, feature in features.items():
            with self.subTest(name):
                self.assert_refused(self.attempt(self.take_case(f"refused/{name}")), feature)


class Slow(Expected):
    def test_the_other_inputs(self):
        self.check(lambda name: name in SLOW)


class Precise(Expected):
    """For error bars several times smaller than the inputs' own."""

    def simulate(self, text):
        more = section(total_walkers=256, warmupsteps=1000, blocks=500, steps=20, **self.moves)
        return super().simulate(with_sections(text, more))

    def test_vmc_with_millions_of_samples(self):
        for wanted, self.moves in {
            "heg14/heg-short-SJ.xml": {"timestep": 5},
            "LiH_pp/vmc_hf_sdj_xml.xml": {"timestep": 1},
            "bccH_1x1x1_ae/qmc_short.in.xml": {"timestep": 0.3, "substeps": 2},
            "diamondC_1x1x1_pp/qmc_short_vmcbatch.in.xml": {"timestep": 0.3},
            "diamondC_2x1x1_pp/qmc_short_vmcbatch.in.xml": {"timestep": 0.3},
        }.items():
            self.check(lambda name, wanted=wanted: name == wanted)


if __name__ == "__main__":
    skip_without_reference()
    unittest.main()
