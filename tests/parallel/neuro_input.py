"""Input that is wrong or not supported ends with one message that names the place."""

import json
import unittest

import h5py

from support.neuro import NeuroTest
from support.sonata import HH, SMALL_CELL, Circuit, fit


def chain():
    """On three ranks, only one of them meets a fault in the last cell."""
    circuit = Circuit(tstop=5)
    cells = [circuit.cell() for _ in range(3)]
    for source, target in zip([circuit.virtual_cell([1.0]), *cells], cells, strict=False):
        circuit.connect(source, target, 0.01, at=(0, 0.5))
    return circuit, cells[-1]


def line_of(path, text):
    """FILE:LINE: of the first line that holds the text."""
    lines = path.read_text().splitlines()
    return f"{path.name}:{next(k for k, line in enumerate(lines, 1) if text in line)}:"


class Refusal(NeuroTest):
    def setUp(self):
        super().setUp()
        self.reset()

    def reset(self):
        self.circuit, self.last = chain()

    def written(self):
        return self.circuit.write(self.new_folder())

    def assert_refused(self, config, *phrases):
        run = self.neuro(config)
        self.assert_fails(run, 2, *phrases)
        self.assertIn("; ", run.messages[0], "it does not say what to do")

    def assert_refused_at(self, name, text, *phrases):
        """The message names the text, and its line in the file of that name."""
        config = self.written()
        self.assert_refused(config, line_of(config.with_name(name), text), text, *phrases)


class Files(Refusal):
    def test_the_circuit_is_sound_without_a_fault(self):
        self.assertEqual(self.simulate(self.written()).run.messages, [])

    def test_missing_files(self):
        for name in ("config.json", "cell.swc", "fit.json", "synapse.json", "cells_nodes.h5",
                     "cells_cells_edge_types.csv", "input_spikes.h5"):  # fmt: skip
            with self.subTest(name):
                config = self.written()
                config.with_name(name).unlink()
                self.assert_refused(config, name)

    def test_files_that_are_cut_short(self):
        for name in "config.json", "fit.json", "cells_cells_edges.h5":
            with self.subTest(name):
                config = self.written()
                path = config.with_name(name)
                path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
                self.assert_refused(config, f"{name}:")

    def test_a_wrong_swc_line(self):
        self.circuit.cell(SMALL_CELL.replace("0.5 3", "0.5 33"))
        self.assert_refused(self.written(), "cell2.swc:4:", 33)

    def test_a_folder_that_cannot_be_written(self):
        blocked = self.write("", "file") / "output"
        self.assert_fails(self.neuro(self.written(), "--output-dir", blocked), 1, blocked)

    def test_wrong_usage(self):
        swc = self.write(SMALL_CELL, "cell.swc")
        for arguments, text in [
            ([], "no input"),
            (["ring:0"], "ring:0"),
            ([swc, "--clamp", "0.5,10"], "--clamp"),
            ([swc, "--tstop", "-1"], "--tstop"),
            ([swc, "--ordering", "level"], "auto|cell|warp"),
        ]:
            with self.subTest(arguments):
                self.assert_fails(self.neuro(*arguments), 2, text)


class Cells(Refusal):
    def test_an_unknown_mechanism(self):
        self.circuit.cell(fit=fit(soma={"Kv9": {"gbar": 0.1}}))
        self.assert_refused(self.written(), "fit2.json:", "Kv9")

    def test_an_unknown_parameter(self):
        self.circuit.cell(fit=fit(soma={"hh": {"gcabar": 0.1}}))
        self.assert_refused(self.written(), "fit2.json:", "gcabar")

    def test_templates_and_hooks_that_need_hoc_or_python(self):
        for column, value in [
            ("model_template", "hoc:cADpyr"),
            ("model_processing", "my_processing"),
            ("model_type", "point_soma"),
        ]:
            with self.subTest(value):
                self.reset()
                self.circuit.cell(**{column: value})
                self.assert_refused_at("cells_node_types.csv", value)

    def test_a_voltage_that_is_not_finite(self):
        unstable = self.circuit.cell(fit=fit(g_pas=-0.0399, soma=HH))
        self.circuit.config["run"]["tstop"] = 50
        run = self.neuro(self.written())
        self.assert_fails(run, 1, " ms")
        self.assertRegex(run.messages[0], rf"(cell|node) {unstable.id}\b")
        self.assertNotEqual(run.summary["status"], "ok")


class Edges(Refusal):
    def test_nodes_that_are_not_there(self):
        for end in "source_node_id", "target_node_id":
            with self.subTest(end):
                self.reset()
                self.circuit.edges["cells", "cells"][-1][end] = 77
                self.assert_refused(self.written(), "cells_cells_edges.h5", 77)

    def test_a_population_that_is_not_there(self):
        config = self.written()
        with h5py.File(config.with_name("cells_cells_edges.h5"), "r+") as file:
            file["edges/cells_to_cells/source_node_id"].attrs["node_population"] = "elsewhere"
        self.assert_refused(config, "config.json:", "cells_to_cells", "elsewhere")

    def test_a_delay_below_the_time_step(self):
        self.circuit.connect(self.last, self.last, 0.01, 0.0125, at=(0, 0.5))
        self.assert_refused(self.written(), "cells_cells_edge", "delay", 0.0125)

    def test_a_section_that_is_not_there(self):
        self.circuit.connect(self.last, self.last, 0.01, at=(71, 0.5))
        self.assert_refused(self.written(), "cells_cells_edge", 71)

    def test_unknown_synapses_and_weight_functions(self):
        for key, value in ("template", "Exp3Syn"), ("weight_function", "my_weights"):
            with self.subTest(value):
                self.reset()
                self.circuit.connect(self.last, self.last, 0.01, at=(0, 0.5), **{key: value})
                self.assert_refused_at("cells_cells_edge_types.csv", value)


class Config(Refusal):
    def assert_names_a_line(self, text):
        config = self.written()
        run = self.neuro(config)
        self.assert_fails(run, 2, text)
        self.assertRegex(run.messages[0], r"config\.json:\d+: .*; ")

    def test_inputs_that_are_not_supported(self):
        for kind, module in ("spikes", "nwb"), ("lfp", "xstim"), ("voltage_clamp", "SEClamp"):
            with self.subTest(module):
                self.circuit.input("odd", "cells", input_type=kind, module=module, input_file="a")
                self.assert_names_a_line(module)

    def test_an_input_that_is_not_supported_may_be_switched_off(self):
        self.circuit.input("odd", "cells", input_type="lfp", module="xstim", enabled=False)
        self.assertEqual(self.simulate(self.written()).summary["cells"], 3)

    def test_wrong_values(self):
        for section, key, value in [
            ("run", "dt", 0),
            ("run", "tstop", "long"),
            ("run", "dL", -20),
            ("output", "spikes_sort_order", "size"),
        ]:
            with self.subTest(key):
                self.reset()
                self.circuit.config[section][key] = value
                self.assert_names_a_line(key)

    def test_an_unknown_variable_of_the_manifest(self):
        self.circuit.config["components"]["morphologies_dir"] = "$SHAPES/swc"
        self.assert_names_a_line("$SHAPES")

    def test_an_unknown_node_set(self):
        self.circuit.clamp("nobody", 0.1, 1, 1)
        self.assert_names_a_line("nobody")

    def test_lists_of_pulses_that_differ_in_length(self):
        self.circuit.clamp("cells", [0.1, 0.2], [1, 2], [1])
        self.assert_names_a_line("duration")

    def test_a_report_of_an_unknown_variable(self):
        self.circuit.report("odd", "q_hh")
        self.assert_names_a_line("q_hh")

    def test_a_config_that_points_to_itself(self):
        config = self.write(json.dumps({"simulation": "config.json"}), "config.json")
        self.assert_refused(config, "config.json")

    def test_a_wrong_line_of_input_spikes(self):
        self.circuit.spike_formats["input"] = "csv"
        for line in "soon input 0", "-1.0 input 0":
            with self.subTest(line):
                config = self.written()
                with config.with_name("input_spikes.csv").open("a") as file:
                    print(line, file=file)
                self.assert_refused(config, "input_spikes.csv:3:")


if __name__ == "__main__":
    unittest.main()
