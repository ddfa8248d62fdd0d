"""Random trees and small circuits, against NEURON run live."""

import json
import random
import unittest

from support import circuits, trees
from support.neuro import EXAMPLE, NeuroTest
from support.neuron_peer import run_neuron, run_python
from support.sonata import Circuit


class Trees(NeuroTest):
    SEEDS = range(4)
    TSTOP, CLAMP = 12, "1.5,1,9"

    def test_every_soma_and_joint(self):
        files = [
            self.write(
                trees.Tree(random.Random(f"{soma} {seed}"), soma).text(), f"{soma} {seed}.swc"
            )
            for soma in trees.SOMAS
            for seed in self.SEEDS
        ]
        result = self.folder / "neuron.json"
        run_python("-m", "support.neuron_single_cells", result, self.TSTOP, self.CLAMP, *files)
        for swc, theirs in zip(files, json.loads(result.read_text()), strict=True):
            with self.subTest(swc.name):
                ours = self.simulate(swc, "--tstop", self.TSTOP, "--clamp", self.CLAMP)
                for key in "sections", "compartments":
                    self.assertEqual(ours.summary[key], theirs[key], f"{key}\n{swc.read_text()}")
                for key in "length_um", "area_um2", "final_voltage":
                    self.assertAlmostEqual(ours.summary[key], theirs[key], delta=1e-6, msg=key)
                spikes = {"cell": [(time, 0) for time in theirs["times"]]}
                self.assert_same_steps(ours.spikes(), spikes, 0.025)


class ManyTrees(Trees):
    SEEDS = range(4, 64)


class Circuits(NeuroTest):
    def compare(self, circuit):
        return self.compare_with_neuron(circuit.write(self.new_folder()))

    def test_every_kind_of_cell_edge_and_input(self):
        for seed in 1, 2:
            with self.subTest(seed=seed):
                spikes = self.compare(circuits.mixed(seed)).spikes()
                self.assertEqual({node for _, node in spikes["cells"]}, set(range(9)))

    def test_a_pair_with_a_gap_junction(self):
        circuit = Circuit(tstop=30)
        driven, follower = circuit.cell(), circuit.cell(circuits.LARGER_CELL)
        circuit.gap(driven, follower, 0.03, at=(0, 0.5))
        circuit.clamp([driven], 0.5, 2.0, 25.0)
        circuit.report("v", "v", "all")
        self.assertIn(follower.id, [node for _, node in self.compare(circuit).spikes()["cells"]])

    def test_drawn_gap_junctions_among_synapses(self):
        self.compare(circuits.coupled())

    def test_the_example(self):
        self.compare_with_neuron(EXAMPLE)

    def test_a_delay_of_one_step(self):
        circuit = Circuit(tstop=20, dt=0.0625)
        first, relay, last = circuit.cell(), circuit.point_cell(), circuit.cell()
        circuit.connect(first, last, 0.004, 0.0625, at=(1, 0.3))
        circuit.connect_point(first, relay, 1.5, 0.0625)
        circuit.connect(relay, last, 0.004, 0.0625, at=(0, 0.5))
        circuit.clamp([first], 0.5, 1.0, 18.0)
        circuit.report("v", "v")
        self.compare(circuit)

    def test_clamps_off_the_soma_and_from_a_file_with_other_columns(self):
        circuit = Circuit(tstop=30)
        cells = [circuit.cell(), circuit.cell()]
        place = {"section_name": "dend", "section_index": 1, "section_dist": 0.8}
        circuit.clamp(cells[:1], 0.4, 2.0, 10.0, **place)
        # The last amplitude lasts for one more interval.
        circuit.files["late.csv"] = "nA,ms\n0.1,5\n0,10\n0.3,15\n"
        columns = {"separator": ",", "timestamps_column": "ms", "amplitudes_column": "nA"}
        source = {"input_type": "file", "module": "IClamp", "file": "$BASE_DIR/late.csv"}
        circuit.input("late", cells[1:], **source, **columns)
        circuit.report("v", "v", "all")
        self.compare(circuit)


class Rounding(NeuroTest):
    """Older BMTKs keep six digits of a point, which shows in a cell far from the origin."""

    FAR_CELL = """\
        1 1 2000.125 0 0 7.375 -1
        2 3 2008.375 0 0 1 1
        3 3 2041.625 0 0 0.5 2
        """

    def config(self, use_old_import3d=None, mechanisms_dir=False):
        circuit = Circuit(tstop=5)
        circuit.clamp([circuit.cell(self.FAR_CELL)], 0.2, 0.5, 4.0)
        circuit.report("v", "v")
        if use_old_import3d is not None:
            circuit.config["run"]["use_old_import3d"] = use_old_import3d
        if mechanisms_dir:
            circuit.config["components"]["mechanisms_dir"] = "$BASE_DIR"
        return circuit.write(self.new_folder())

    def test_the_option_then_the_key_then_the_configs_kind_decide(self):
        old, new = (run_neuron(self.config(key)).report("v") for key in (True, False))
        with self.assertRaises(AssertionError):
            self.assert_same_report(old, new)
        for option, key, mechanisms_dir, expected in [
            ("auto", None, False, new),
            ("auto", None, True, old),
            ("auto", True, False, old),
            ("auto", False, True, new),
            ("neuron", True, True, new),
            ("old-bmtk", False, False, old),
        ]:
            with self.subTest(option, key=key, mechanisms_dir=mechanisms_dir):
                ours = self.simulate(self.config(key, mechanisms_dir), "--import3d", option)
                self.assert_same_report(ours.report("v"), expected)


if __name__ == "__main__":
    unittest.main()
