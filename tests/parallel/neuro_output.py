"""The files and the summary that a run writes, also as libsonata reads them."""

import csv
import importlib.util
import unittest

import h5py

from support import circuits
from support.neuro import NeuroTest
from support.sonata import Circuit


class Output(NeuroTest):
    def run_mixed(self, **output):
        circuit = circuits.mixed()
        circuit.config["output"] |= output
        return self.simulate(circuit.write(self.new_folder()), "--tstop", 40)

    def test_spikes_are_sorted_and_the_csv_has_the_same(self):
        for order, key in ("time", lambda spike: spike[0]), ("id", lambda spike: spike[::-1]):
            with self.subTest(order):
                output = self.run_mixed(spikes_sort_order=order, spikes_file_csv="spikes.csv")
                spikes, listed = output.spikes(), output.spikes("spikes.csv")
                self.assertEqual(spikes.keys(), {"cells", "more"})
                self.assertEqual(sum(map(len, spikes.values())), output.summary["spikes"])
                for name, fired in spikes.items():
                    self.assertEqual(fired, sorted(fired, key=key))
                    for ours, theirs in zip(listed[name], fired, strict=True):
                        self.assertAlmostEqual(ours[0], theirs[0], 6)
                        self.assertEqual(ours[1], theirs[1])

    def test_a_name_stays_one_field_of_the_csv(self):
        circuit, name = Circuit(tstop=20), 'a "b" %s'
        circuit.clamp([circuit.cell(population=name)], 0.5, 1, 19)
        circuit.config["output"]["spikes_file_csv"] = "spikes.csv"
        output = self.simulate(circuit.write(self.new_folder()))
        lines = (output.folder / "spikes.csv").read_text().splitlines()
        self.assertEqual(
            {row["population"] for row in csv.DictReader(lines, delimiter=" ")}, {name}
        )

    @unittest.skipUnless(importlib.util.find_spec("libsonata"), "libsonata is missing")
    def test_libsonata_opens_spikes_and_reports(self):
        import libsonata

        output = self.run_mixed()
        reader = libsonata.SpikeReader(str(output.folder / "spikes.h5"))
        for name, fired in output.spikes().items():
            self.assertEqual(reader[name].sorting, "by_time")
            self.assertEqual([(time, node) for node, time in reader[name].get()], fired)
        for name, kind, times in [
            ("soma", libsonata.SomaReportReader, (0, 40, 0.025)),
            ("everywhere", libsonata.ElementReportReader, (0, 40, 0.025)),
            ("window", libsonata.ElementReportReader, (10, 30, 0.5)),
        ]:
            with self.subTest(name):
                population = kind(str(output.folder / f"{name}.h5"))["cells"]
                cells = output.report(name)["cells"].cells
                self.assertEqual(population.times, times)
                self.assertEqual(population.get_node_ids(), list(cells))
                self.assertEqual((population.time_units, population.data_units), ("ms", "mV"))
                for node, trace in cells.items():
                    frames = population.get([node])
                    self.assertEqual(frames.data.tolist(), trace.data.tolist())

    def test_a_silent_circuit_writes_where_its_config_says(self):
        circuit = Circuit(tstop=2)
        circuit.cell()
        circuit.report("v", "v", file_name="soma.h5")
        circuit.config["reports"]["field"] = {"module": "extracellular", "cells": "all"}
        config = circuit.write(self.new_folder())
        run = self.partita("neuro", config, cwd=self.folder)
        self.assertEqual(run.status, 0, run.errors)
        self.assertEqual(["field" in line for line in run.messages], [True])
        with h5py.File(config.parent / "output/spikes.h5") as file:
            self.assertEqual(file["spikes/cells/timestamps"].shape, (0,))
        with h5py.File(config.parent / "output/soma.h5") as file:
            data = file["report/cells/data"]
            self.assertEqual((data.shape, data.dtype), ((80, 1), "float32"))

    def test_the_summary_and_the_report_on_orderings(self):
        output = self.simulate("ring:40", "--tstop", 1, "--ordering", "warp", "--ordering-report")
        expected = {"solver": "neuro", "status": "ok", "cells": 40, "steps": 40, "ordering": "warp"}
        self.assertEqual({key: output.summary[key] for key in expected}, expected)
        for word in "nodes", "cycles", "idle", "scattered", "collisions", "balance":
            self.assertIn(word, output.run.output)


if __name__ == "__main__":
    unittest.main()
