"""NEURON's recorded results: single cells, the rings, and the Allen Institute's circuits."""

import csv
import unittest

from support.neuro import LEGACY_CONSTANTS, NeuroTest, allen_mechanisms, shared
from support.sonata import read_report, read_spikes


def table(name):
    with shared(name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class SingleCells(NeuroTest):
    def check_shape(self, output, row):
        for key in "sections", "compartments":
            self.assertEqual(output.summary[key], int(row[key]), key)
        # The table has four decimals, and NEURON subtracts coordinates in single precision.
        for key in "length_um", "area_um2":
            expected = float(row[key])
            self.assertAlmostEqual(output.summary[key], expected, delta=1e-4 + 1e-7 * expected)
        if "warn" in row["note"]:
            self.assertRegex(output.run.errors, r"warning.*radius|radius.*warning")

    def check_firing(self, output, row):
        times = [float(time) for time in row["spike_times_ms"].split() if time != "-"]
        self.assertEqual(output.summary["spikes"], int(row["spikes"]))
        self.assert_same_steps(output.spikes(), {"cell": [(time, 0) for time in times]}, 0.025)
        self.assertAlmostEqual(output.summary["final_voltage"], float(row["v_end_mV"]), delta=1e-5)

    def test_shapes_and_firing(self):
        shapes = {row["file"]: row for row in table("expected_swc.tsv") if row["outcome"] == "ok"}
        firing = table("expected_single_cell.tsv")
        for row in firing:
            with self.subTest(row["file"], clamp=row["clamp"]):
                is_default = (row["clamp"], row["tstop_ms"]) == ("0.5,10,80", "100")
                options = (
                    [] if is_default else ["--clamp", row["clamp"], "--tstop", row["tstop_ms"]]
                )
                output = self.simulate(shared("swc") / row["file"], *options)
                self.check_shape(output, shapes[row["file"]])
                self.check_firing(output, row)
        for name in sorted(shapes.keys() - {row["file"] for row in firing}):
            with self.subTest(name):
                self.check_shape(self.simulate(shared("swc") / name, "--tstop", 1), shapes[name])

    def test_refusals_name_the_line(self):
        for row in table("expected_swc.tsv"):
            if row["outcome"] == "refuse":
                with self.subTest(row["file"]):
                    path = shared("swc") / row["file"]
                    place = f"{path}:" if row["line"] == "-" else f"{path}:{row['line']}:"
                    self.assert_fails(self.neuro(path), 2, place)


class Rings(NeuroTest):
    def test_both_fire_as_their_references(self):
        for name in "passive", "active":
            with self.subTest(name):
                output = self.simulate(shared(f"ring/{name}.json"))
                counts = [output.summary[key] for key in ("cells", "compartments", "steps")]
                self.assertEqual(counts, [128, 46000, 4000])
                expected = read_spikes(shared(f"ring/reference/{name}_spikes.h5"))
                self.assert_same_steps(output.spikes(), expected, 0.025)


class AllenTest(NeuroTest):
    def check(self, name, config, cells, compartments, env=None):
        folder = shared("sonata") / name
        output = self.simulate(folder / config, *allen_mechanisms(), env=env)
        self.assertEqual(output.summary["cells"], cells)
        self.assertEqual(output.summary["compartments"], compartments)
        self.assert_same_steps(output.spikes(), read_spikes(folder / "reference/spikes.h5"), 0.1)
        return output

    def assert_skipped(self, output, report):
        self.assertEqual(sum(report in line for line in output.run.messages), 1, output.run.errors)


class Allen(AllenTest):
    def test_5_cells_iclamp(self):
        output = self.check("5_cells_iclamp", "config.json", 5, 718, LEGACY_CONSTANTS)
        self.assert_skipped(output, "ecp")

    def test_9_cells_with_its_reports(self):
        output = self.check("9_cells", "config.json", 9, 1518, LEGACY_CONSTANTS)
        for name in "membrane_potential", "calcium_concentration":
            with self.subTest(name):
                archived = read_report(shared(f"sonata/9_cells/reference/{name}.h5"))
                self.assert_same_report(output.report(name), archived)

    def test_bio_14cells(self):
        output = self.check("bio_14cells", "config.simulation.json", 14, 1436)
        self.assert_skipped(output, "syn_report")


class AllenLargest(AllenTest):
    def test_bio_450cells(self):
        self.check("bio_450cells", "config.simulation.json", 450, 46840)


if __name__ == "__main__":
    unittest.main()
