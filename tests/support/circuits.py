"""Circuits that several tests share. Run as a script, it rewrites apps/examples/neuro."""

import random

from support.neuro import EXAMPLE
from support.sonata import HH, INHIBITORY, SMALL_CELL, Circuit, fit

DENDRITES = ["basal", "apical"]
ANYWHERE = [0.0, 1e20]

# A soma of three samples, and an axon of three sections whose first and last differ in diameter.
LARGER_CELL = """\
1 1 0 0 0 6 -1
2 1 8 0 0 8 1
3 1 17 0 0 5 2
4 2 30 -4 0 0.9 3
5 2 70 -9 0 0.6 4
6 2 95 -30 0 0.4 5
7 2 110 12 0 0.3 5
8 3 8 -12 0 1.3 2
9 3 2 -95 8 0.9 8
10 3 -40 -190 20 0.5 9
11 3 33 -150 -5 0.6 9
12 4 -9 3 0 1.8 1
13 4 -120 20 0 1.2 12
14 4 -230 80 10 0.6 13
15 4 -200 -35 0 0.7 13
"""


def all_active_fit():
    """As the Allen Institute's: passive values are rows of the genome, and values are text."""
    content = fit(soma=HH, axon=HH, dend={"hh": {"gnabar": 0.03, "gkbar": 0.01}})
    content["passive"] = [{"ra": 120.0}]
    for kind, cm in ("soma", 1.1), ("axon", 0.9), ("dend", 2.0), ("apic", 1.6):
        for name, value in ("cm", cm), ("Ra", 90 * cm), ("e_pas", -68):
            row = {"section": kind, "name": name, "value": value, "mechanism": ""}
            content["genome"].append(row)
    for row in content["genome"]:
        row["value"] = str(row["value"])
    return content


def mixed(seed=1):
    """Every kind of cell, edge and input. Edges are in no order, and gids are not node ids."""
    rng = random.Random(seed)
    circuit = Circuit(tstop=60, dL=15, celsius=9.0, v_init=-68)

    def train():
        return [round(rng.uniform(0, 55), 3) for _ in range(5)]

    def angle():
        return {"tuning_angle": rng.uniform(0, 360)}

    thalamus = [circuit.virtual_cell(train(), "thalamus", **angle()) for _ in range(4)]
    cells = [
        circuit.cell(rng.choice([SMALL_CELL, LARGER_CELL]), ei="ei"[k % 2], layer=k // 2, **angle())
        for k in range(6)
    ]
    all_active = {"model_processing": "aibs_allactive", "ei": "e", "layer": 3, **angle()}
    cells.append(circuit.cell(LARGER_CELL, all_active_fit(), **all_active))
    points = [circuit.point_cell(8 + 4 * k, 2.5, ei="e", layer=9, **angle()) for k in range(2)]
    cells.append(circuit.cell(population="more", ei="i", layer=0, **angle()))
    noise = [circuit.virtual_cell(train(), "noise", **angle()) for _ in range(3)]
    circuit.spike_formats["noise"] = "csv"

    def synapse():
        return rng.choice(
            [
                {},
                {"template": "exp2syn", "parameters": INHIBITORY},
                {"template": "expsyn", "parameters": {"tau1": 3.0, "erev": -5.0}},
                {"template": "ExpSyn", "parameters": {"tau": 1.5, "e": 5.0}},
            ]
        )

    def place():
        return rng.choice(
            [
                {"at": (rng.randrange(7), rng.choice([0, 1, 0.5, rng.random(), rng.random()]))},
                {"sec_id": rng.randrange(7), "sec_x": rng.random()},
                {"draw": (3, DENDRITES, [20.0, 130.0])},
                {"draw": (2, ["somatic", "basal", "axonal"], ANYWHERE)},
            ]
        )

    def weighting():
        tuned = {"weight_function": "gaussianLL", "weight_sigma": 60.0}
        return rng.choice([{}, {"weight_function": "wmax"}, tuned])

    sources = [*thalamus, *noise, *cells, *points]
    for _ in range(110):
        ends, delay = (rng.choice(sources), rng.choice(cells)), rng.choice([0.51, 1.0, 2.333])
        weight = rng.uniform(0.0005, 0.003)
        circuit.connect(*ends, weight, delay, **synapse(), **place(), **weighting())
    for _ in range(30):
        ends, delay = (rng.choice(sources), rng.choice(points)), rng.uniform(0.5, 3)
        count = rng.choice([{}, {"nsyns": 2}])
        sign = rng.choice([1, 1, 1, -1])
        circuit.connect_point(*ends, rng.uniform(0.1, 0.4), delay, sign, **count, **weighting())

    circuit.files["node_sets.json"] = '{"deep": {"ei": "e", "layer": [1, 2]}}\n'
    circuit.config["node_sets_file"] = "$BASE_DIR/node_sets.json"
    circuit.clamp("deep", [0.2, -0.1, 0.3], [3, 20, 21.01], [4, 10, 2])
    circuit.clamp({"population": "cells", "ei": "i"}, 0.15, 40.0, 6.0)
    circuit.clamp(cells[:1], 5.0, 1.0, 50.0, enabled=False)
    circuit.files["steps.csv"] = "timestamps amps\n0 0\n8 0.25\n16 -0.05\n24 0.1\n32 0\n"
    circuit.input("steps", "more", input_type="csv", module="IClamp", file="$BASE_DIR/steps.csv")

    circuit.report("soma", "v")
    circuit.report("everywhere", "v", "all")
    circuit.report("gate", "m_hh", ["soma", "axon"], "deep")
    circuit.report("window", "v", ["dend", "apic"], cells[5:7], dt=0.5, start_time=10, end_time=30)
    circuit.report("switched_off", "v", enabled=False)
    return circuit


def coupled(cells=6, dL=20.0):
    """A chain of gap junctions, placed and drawn, among synapses that draw from the same stream."""
    circuit = Circuit(tstop=30, dL=dL)
    chain = [circuit.cell([SMALL_CELL, LARGER_CELL][k % 2]) for k in range(cells)]
    for k in range(1, cells):
        circuit.connect(chain[k - 1], chain[k], 0.001, draw=(2, DENDRITES, ANYWHERE))
        circuit.gap(chain[k], chain[k - 1], 0.004, draw=(1, ["somatic", *DENDRITES], [0.0, 120.0]))
        circuit.gap(chain[k - 1], chain[k], 0.01, at=(k % 2, 0.1))
    circuit.clamp(chain[::4], 0.5, 2.0, 25.0)
    circuit.report("v", "v", "all")
    return circuit


def example():
    """A ring of five cells, whose slow potassium current makes the wave's laps differ."""
    circuit = Circuit(tstop=100)
    channel = EXAMPLE.parent / "mechanisms/modfiles/slowk.mod"
    circuit.mechanism(channel.stem, channel.read_text())
    adapting = fit(soma=HH | {"slowk": {"gbar": 0.004}}, axon=HH)
    ring = [circuit.cell(fit=adapting) for _ in range(5)]
    for k, cell in enumerate(ring):
        circuit.connect(ring[k - 1], cell, 0.004, 3.0, draw=(4, DENDRITES, [0.0, 100.0]))
    circuit.clamp(ring[:1], 1.0, 1.0, 1.0)
    circuit.report("voltage", "v")
    return circuit


if __name__ == "__main__":
    example().write(EXAMPLE.parent)
