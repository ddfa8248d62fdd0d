"""Other ways to write one circuit, which BMTK takes as the same. The plain way is compared with
NEURON in reference/neuro_live.py."""

import unittest

import h5py
import numpy as np

from support.neuro import NeuroTest
from support.sonata import Circuit, Node

DRAWN = (5, "['basal', 'apical']", "[0.0, 300.0]")
NEUROML = """<neuroml xmlns="http://www.neuroml.org/schema/neuroml2"><cell id="1">
<biophysicalProperties><membraneProperties>
<channelDensity id="g" segmentGroup="all" ionChannel="pas" erev="-65 mV" condDensity="1e-4"/>
<channelDensity id="gnabar_hh" segmentGroup="soma" ionChannel="hh" condDensity="0.2 S_per_cm2"/>
<channelDensity id="gnabar_hh" segmentGroup="axon" ionChannel="hh" condDensity="0.2 S_per_cm2"/>
</membraneProperties><intracellularProperties><resistivity value="100 ohm_cm"/>
</intracellularProperties></biophysicalProperties></cell></neuroml>
"""


def pair(spare_inputs=0, cell=None, edge=None):
    """The population of inputs comes first, so that the cells' gids depend on it."""
    circuit = Circuit(tstop=8)
    source = circuit.virtual_cell([1.0])
    for _ in range(spare_inputs):
        circuit.virtual_cell([])
    for k in range(2):
        target = circuit.cell(layer=f"L{k}", **cell or {})
        circuit.connect(source, target, 0.002, draw=DRAWN, **edge or {})
    circuit.clamp([Node("cells", 1)], 0.5, 1, 2)
    circuit.report("v", "v")
    return circuit


def renumber(path, dataset, function):
    with h5py.File(path, "r+") as file:
        file[dataset][:] = function(file[dataset][:])


class Forms(NeuroTest):
    def run_circuit(self, circuit, edit=lambda folder: None):
        config = circuit.write(self.new_folder())
        edit(config.parent)
        return self.simulate(config)

    def assert_same(self, output, circuit):
        expected = self.run_circuit(circuit)
        self.assertGreater(len(expected.spikes()["cells"]), 0)
        self.assert_same_report(output.report("v"), expected.report("v"), tolerance=0)

    def test_steps_and_keys_without_effect(self):
        processing = {"model_processing": "aibs_perisomatic,extracellular"}
        circuit = pair(cell=processing, edge={"weight_function": "set_syn_weight"})
        circuit.config["inputs"]["clamp0"]["gids"] = "all"
        circuit.config["reports"]["v"]["transform"] = {}
        output = self.run_circuit(circuit)
        self.assertEqual(output.run.messages, [])
        self.assert_same(output, pair())

    def test_neuroml_in_place_of_a_fit(self):
        circuit = pair(cell={"model_template": "nml:cell.nml", "dynamics_params": "NULL"})
        circuit.file("cell", "nml", NEUROML)
        self.assert_same(self.run_circuit(circuit), pair())

    def test_a_bare_id_counts_in_every_population(self):
        circuit = pair()
        circuit.config["inputs"]["clamp0"]["node_set"] = [1]
        self.assert_same(self.run_circuit(circuit), pair())

    def test_input_without_delay(self):
        circuit = pair(edge={"delay": 0.0})
        circuit.trains["input"] = [(2.0, 0)]
        self.assert_same(self.run_circuit(circuit), pair())

    def test_gids_follow_the_largest_id_of_the_population_before(self):
        def start_at_ten(folder):
            for name, dataset in [
                ("input_nodes.h5", "nodes/input/node_id"),
                ("input_cells_edges.h5", "edges/input_to_cells/source_node_id"),
                ("input_spikes.h5", "spikes/input/node_ids"),
            ]:
                renumber(folder / name, dataset, lambda ids: ids + 10)

        self.assert_same(self.run_circuit(pair(), start_at_ten), pair(spare_inputs=10))

    def test_rows_out_of_order_with_text_from_a_library(self):
        def reverse(folder):
            for name in ("node_id", "node_type_id", "node_group_id", "node_group_index"):
                renumber(folder / "cells_nodes.h5", f"nodes/cells/{name}", np.flip)
            with h5py.File(folder / "cells_nodes.h5", "r+") as file:
                file["nodes/cells/0/role"] = [1, 0]
                file["nodes/cells/0/@library/role"] = ["clamped", "free"]

        circuit = pair()
        circuit.config["inputs"]["clamp0"]["node_set"] = {"role": "clamped"}
        self.assert_same(self.run_circuit(circuit, reverse), pair())

    def test_draws_follow_the_index_and_not_the_rows(self):
        def crossing(weights):
            circuit = pair()
            for weight in weights:
                for target in range(2):
                    circuit.connect(Node("input", 0), Node("cells", target), weight, draw=DRAWN)
            return circuit

        def swap_ranges(folder):
            ranges = "edges/input_to_cells/indices/target_to_source/range_to_edge_id"
            renumber(folder / "input_cells_edges.h5", ranges, lambda r: r[[0, 2, 1, 3, 5, 4]])

        swapped = self.run_circuit(crossing([2**-9, 2**-11]), swap_ranges)
        self.assert_same(swapped, crossing([2**-11, 2**-9]))

    def test_a_lone_channels_current_is_its_ions(self):
        circuit = pair()
        circuit.report("own", "ik_hh")
        circuit.report("all", "ik")
        output = self.run_circuit(circuit)
        self.assertGreater(output.report("all")["cells"].cells[1].data.max(), 0.1)
        self.assert_same_report(output.report("own"), output.report("all"), tolerance=0)

    def test_a_clamp_on_no_cell_is_warned_of(self):
        circuit = pair()
        circuit.clamp([Node("cells", 7)], 0.5, 1, 2)
        output = self.run_circuit(circuit)
        self.assertIn("'clamp1' reaches no cell", output.run.messages[0])
        self.assert_same(output, pair())

    def test_a_failed_run_says_how_far_its_report_goes(self):
        circuit = pair()
        circuit.clamp([Node("cells", 0)], 1e308, 4, 2)
        config = circuit.write(self.new_folder())
        self.assert_fails(self.neuro(config, "--output-dir", config.parent), 1, "not finite")
        with h5py.File(config.with_name("v.h5")) as file:
            _, end, dt = file["report/cells/mapping/time"]
            frames = file["report/cells/data"][:]
        self.assertTrue(4 - 64 * dt <= end < 4.1, end)
        self.assertEqual(np.count_nonzero(frames.all(axis=1)), round(end / dt))


if __name__ == "__main__":
    unittest.main()
