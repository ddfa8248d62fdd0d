"""Small SONATA circuits from a short description, in a form that BMTK runs too.

circuit = Circuit(tstop=30)
cell = circuit.cell(fit=fit(soma={"hh": {"gnabar": 0.2}}))
circuit.connect(circuit.virtual_cell([5, 9]), cell, 0.01, at=(0, 0.5))
circuit.report("v", "v", sections="all")
config = circuit.write(folder)
"""

import json
from collections import defaultdict, namedtuple

from peers import longer_ring, sonata_files
from peers.sonata_files import read_report, read_spikes, steps

__all__ = ["Circuit", "Output", "fit", "longer_ring", "read_report", "read_spikes", "steps"]

Node = namedtuple("Node", "population id")

# Section ids: soma 0, dend 1 to 3, apic 4, and the two of the new axon 5 and 6.
SMALL_CELL = """\
1 1 0 0 0 9 -1
2 3 0 -9 0 1.2 1
3 3 5 -70 0 1 2
4 3 45 -130 10 0.5 3
5 3 -30 -110 -20 0.6 3
6 4 0 9 0 1.6 1
7 4 4 95 3 1.1 6
8 4 -6 170 12 0.7 7
9 2 9 0 0 0.7 1
10 2 60 5 0 0.4 9
"""
KINDS = ("soma", "axon", "dend", "apic")
EXCITATORY = {"tau1": 0.5, "tau2": 2.0, "erev": 0.0}
INHIBITORY = {"tau1": 1.0, "tau2": 6.0, "erev": -80.0}


def fit(*, ra=100.0, cm=1.0, g_pas=1e-4, e_pas=-65.0, ena=50.0, ek=-77.0, **kinds):
    """A fit file. Each keyword of KINDS maps mechanisms to their parameters, without suffix.

    A mechanism is inserted by setting a parameter, so each needs one. ena and ek are set in
    every kind that is named.
    """
    genome = [{"section": k, "name": "g_pas", "value": g_pas, "mechanism": ""} for k in KINDS]
    genome += [
        {"section": kind, "name": f"{name}_{mechanism}", "value": value, "mechanism": mechanism}
        for kind, mechanisms in kinds.items()
        for mechanism, parameters in mechanisms.items()
        for name, value in parameters.items()
    ]
    return {
        "passive": [{"ra": ra, "e_pas": e_pas, "cm": [{"section": k, "cm": cm} for k in KINDS]}],
        "conditions": [{"erev": [{"section": kind, "ena": ena, "ek": ek} for kind in kinds]}],
        "genome": genome,
    }


HH = {"hh": {"gnabar": 0.2}}
SPIKING = fit(soma=HH, axon=HH)


class Circuit:
    """`config` may be edited before `write`. Further keywords become columns or keys."""

    def __init__(self, tstop=50.0, dt=0.025, dL=20.0, celsius=6.3, v_init=-65.0):
        self.nodes = defaultdict(list)
        self.edges = defaultdict(list)
        self.trains = defaultdict(list)
        self.spike_formats = {}  # by population: "h5", the default, or "csv"
        self.files = {}
        folders = "morphologies", "synaptic_models", "biophysical_neuron_models"
        self.config = {
            "manifest": {"$BASE_DIR": "."},
            "target_simulator": "NEURON",
            "run": {"tstop": tstop, "dt": dt, "dL": dL, "spike_threshold": -15.0},
            "conditions": {"celsius": celsius, "v_init": v_init},
            "components": {f"{k}_dir": "$BASE_DIR" for k in (*folders, "point_neuron_models")},
            "inputs": {},
            "output": {"output_dir": "$BASE_DIR/output", "spikes_file": "spikes.h5"},
            "reports": {},
        }

    def file(self, stem, suffix, content):
        """The name of a file with this content: the first is STEM.SUFFIX, then STEM2.SUFFIX."""
        text = content if isinstance(content, str) else json.dumps(content, indent=1) + "\n"
        number = 1
        while True:
            name = f"{stem}{number if number > 1 else ''}.{suffix}"
            if self.files.setdefault(name, text) == text:
                return name
            number += 1

    def mechanism(self, name, text):
        """A .mod file, in the config's mechanisms_dir."""
        self.config["components"]["mechanisms_dir"] = "$BASE_DIR/mechanisms"
        self.files[f"mechanisms/modfiles/{name}.mod"] = text

    def node(self, population, **columns):
        self.nodes[population].append(columns)
        return Node(population, len(self.nodes[population]) - 1)

    def cell(self, swc=SMALL_CELL, fit=SPIKING, population="cells", **columns):
        defaults = {
            "model_type": "biophysical",
            "model_template": "ctdb:Biophys1.hoc",
            "model_processing": "aibs_perisomatic",
            "morphology": self.file("cell", "swc", swc),
            "dynamics_params": self.file("fit", "json", fit),
        }
        return self.node(population, **defaults | columns)

    def point_cell(self, tau=10.0, refrac=3.0, population="cells", **columns):
        """An IntFire1, with times in ms."""
        parameters = self.file("point", "json", {"tau": tau / 1000, "refrac": refrac / 1000})
        model = {"model_type": "point_neuron", "model_template": "nrn:IntFire1"}
        return self.node(population, **model, dynamics_params=parameters, **columns)

    def virtual_cell(self, times, population="input", **columns):
        node = self.node(population, model_type="virtual", **columns)
        self.trains[population] += [(float(time), node.id) for time in times]
        return node

    def edge(self, source, target, weight, at=None, draw=None, **columns):
        """at: (section id, position). draw: (nsyns, kinds of section, [near, far])."""
        row = {
            "source_node_id": source.id,
            "target_node_id": target.id,
            "syn_weight": float(weight),
        }
        if at:
            row |= {"afferent_section_id": at[0], "afferent_section_pos": float(at[1])}
        if draw:
            row |= {"nsyns": draw[0], "target_sections": draw[1], "distance_range": draw[2]}
        self.edges[source.population, target.population].append(row | columns)

    def connect(
        self, source, target, weight, delay=1.0, template="Exp2Syn", parameters=EXCITATORY, **where
    ):
        synapse = {"model_template": template} if template else {}
        synapse["dynamics_params"] = self.file("synapse", "json", parameters)
        self.edge(source, target, weight, delay=delay, **synapse, **where)

    def connect_point(self, source, target, weight, delay=1.0, sign=1, **columns):
        self.connect(source, target, weight, delay, None, {"sign": sign}, **columns)

    def gap(self, source, target, conductance, **where):
        self.edge(source, target, conductance, is_gap_junction=True, **where)

    def input(self, name, nodes, **keys):
        """nodes: a list of one population's nodes, or any node set."""
        self.config["inputs"][name] = {"node_set": node_set(nodes), **keys}

    def clamp(self, nodes, amp, delay, duration, **keys):
        pulse = {"amp": amp, "delay": delay, "duration": duration}
        name = f"clamp{len(self.config['inputs'])}"
        self.input(name, nodes, input_type="current_clamp", module="IClamp", **pulse, **keys)

    def report(self, name, variable, sections="soma", cells="all", **keys):
        self.config["reports"][name] = {
            "module": "membrane_report",
            "variable_name": variable,
            "sections": sections,
            "cells": node_set(cells),
            **keys,
        }

    def write(self, folder):
        """Returns the config's path."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        for name, spikes in self.trains.items():
            form = self.spike_formats.get(name, "h5")
            sonata_files.write_spikes(folder / f"{name}_spikes.{form}", {name: spikes})
            source = {
                "module": "csv" if form == "csv" else "sonata",
                "input_file": f"$BASE_DIR/{name}_spikes.{form}",
            }
            if name not in self.config["inputs"]:
                self.input(name, name, input_type="spikes", **source)
        networks = {
            "nodes": [sonata_files.write_nodes(folder, *each) for each in self.nodes.items()],
            "edges": [sonata_files.write_edges(folder, *k, v) for k, v in self.edges.items()],
        }
        path = folder / "config.json"
        path.write_text(json.dumps({"networks": networks} | self.config, indent=1) + "\n")
        return path


def node_set(nodes):
    if isinstance(nodes, list) and isinstance(nodes[0], Node):
        return {"population": nodes[0].population, "node_id": [node.id for node in nodes]}
    return nodes


class Output:
    """The folder that a run wrote, be it partita's or a peer's."""

    def __init__(self, folder, summary):
        self.folder = folder
        self.summary = summary

    def spikes(self, name="spikes.h5"):
        """By population: time and node id, in the file's order."""
        return read_spikes(self.folder / name)

    def report(self, name):
        """By population: `time`, and `cells` by node id with `sections`, `positions` and `data`."""
        return read_report(self.folder / f"{name}.h5")
