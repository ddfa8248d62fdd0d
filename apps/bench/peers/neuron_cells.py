"""Builds cells in NEURON: shapes through Import3d, membranes from fit JSON or NeuroML."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from neuron import h

KINDS = {"somatic": "soma", "axonal": "axon", "basal": "dend", "apical": "apic"}
STUB_LENGTH = 30
# Older BMTKs bring their own Import3d, which passes each point through "%g".
OLD_IMPORT3D_DIGITS = 6


@functools.cache
def read_json(path: Path) -> Any:
    return json.loads(path.read_text())


def switch_tables_off() -> None:
    """A NEURON that comes with CoreNEURON has none in hh."""
    if hasattr(h, "usetable_hh"):
        h.usetable_hh = 0


@dataclass
class Branch:
    kind: str
    points: list[Any]  # vectors of x, y, z and diameter
    parent: int | None
    position: float


class Imported:
    """Import3d fills it with sections."""

    all: list[Any]


@functools.cache
def import_shape(swc: Path, digits: int) -> list[Branch]:
    """Import3d is slow, so cells are copies of what it made once."""
    h.load_file("stdlib.hoc")
    h.load_file("import3d.hoc")
    reader = h.Import3d_SWC_read()
    reader.quiet = 1
    reader.input(str(swc))
    imported = Imported()
    h.Import3d_GUI(reader, 0).instantiate(imported)
    number = {section: k for k, section in enumerate(imported.all)}
    branches = []
    for section in imported.all:
        columns = section.x3d, section.y3d, section.z3d, section.diam3d
        points = [
            h.Vector([float(f"{column(k):.{digits}g}") for k in range(section.n3d())])
            for column in columns
        ]
        kind = section.name().rpartition(".")[2].partition("[")[0]
        joint = section.parentseg()
        parent, position = (None, 0) if joint is None else (number[joint.sec], joint.x)
        branches.append(Branch(kind, points, parent, position))
    for section in imported.all:
        h.delete_section(sec=section)
    return branches


class Cell:
    """`sections` are in the order of SONATA's section ids, and `kinds` names each."""

    def __init__(self, swc: Path, old_import3d: bool = False) -> None:
        branches = import_shape(swc, OLD_IMPORT3D_DIGITS if old_import3d else 17)
        self.sections = [h.Section() for _ in branches]
        self.kinds = [branch.kind for branch in branches]
        for section, branch in zip(self.sections, branches, strict=True):
            h.pt3dadd(*branch.points, sec=section)
            if branch.parent is not None:
                section.connect(self.sections[branch.parent](branch.position))
        roots = [section for section in self.sections if section.parentseg() is None]
        self.soma = (self.of_kind("soma") or roots)[0]

    def of_kind(self, *names: str) -> list[Any]:
        kinds = {KINDS.get(name, name) for name in names}
        pairs = zip(self.sections, self.kinds, strict=True)
        return [section for section, kind in pairs if kind in kinds or "all" in kinds]

    def replace_axon(self, position: float = 0.5, diameters: tuple[float, float] = (1, 1)) -> None:
        for section in self.of_kind("axon"):
            self.sections.remove(section)
            h.delete_section(sec=section)
        self.kinds = [kind for kind in self.kinds if kind != "axon"]
        joint = self.soma(position)
        for diameter in diameters:
            stub = h.Section()
            stub.L, stub.diam = STUB_LENGTH, diameter
            stub.connect(joint)
            joint = stub(1)
            self.sections.append(stub)
            self.kinds.append("axon")

    def divide(self, length: float) -> None:
        for section in self.sections:
            section.nseg = 1 + 2 * int(section.L / (2 * length))

    def apply_fit(self, path: Path, processing: str) -> None:
        if processing == "aibs_allactive":
            axon = self.of_kind("axon")
            self.replace_axon(1, (axon[0].diam, axon[-1].diam))
        else:
            self.replace_axon()
        fit = read_json(path)
        passive = fit["passive"][0]
        for section in self.sections:
            section.insert("pas")
            section.Ra = passive.get("ra", section.Ra)
            section.e_pas = passive.get("e_pas", section.e_pas)
        for row in passive.get("cm", []):
            for section in self.of_kind(row["section"]):
                section.cm = row["cm"]
        for row in fit["genome"]:
            for section in self.of_kind(row["section"]):
                if row.get("mechanism"):
                    section.insert(row["mechanism"])
                setattr(section, row["name"], float(row["value"]))
        for row in fit["conditions"][0]["erev"]:
            for section in self.of_kind(row["section"]):
                for ion in "na", "k":
                    if section.has_membrane(f"{ion}_ion"):
                        setattr(section, f"e{ion}", row[f"e{ion}"])

    def apply_neuroml(self, path: Path) -> None:
        self.replace_axon()
        for element in ElementTree.parse(path).iter():
            for section in self.of_kind(element.get("segmentGroup", "")):
                apply_element(section, element.tag.rpartition("}")[2], element.attrib)

    def candidates(self, kinds: list[str], near: float, far: float) -> tuple[list[Any], Any]:
        """The compartments on which a synapse may be drawn, and the chance of each."""
        compartments, overlaps = [], []
        for section in self.of_kind(*kinds):
            half = section.L / section.nseg / 2
            for compartment in section:
                centre = h.distance(self.soma(0), compartment)
                overlap = min(centre + half, far) - max(centre - half, near)
                if overlap > 0:
                    compartments.append(compartment)
                    overlaps.append(overlap)
        return compartments, np.array(overlaps) / sum(overlaps)


def apply_element(section: Any, tag: str, attributes: dict[str, str]) -> None:
    def number(name: str) -> float:
        return float(attributes[name].split()[0])

    if tag == "resistivity":
        section.Ra = number("value")
    elif tag == "specificCapacitance":
        section.cm = number("value")
    elif tag == "concentrationModel":
        section.insert(attributes["id"])
        for name in "gamma", "decay":
            setattr(section, f"{name}_{attributes['type']}", number(name))
    elif tag.startswith("channelDensity"):
        section.insert(attributes["ionChannel"])
        if attributes["ionChannel"] == "pas":
            section.g_pas, section.e_pas = number("condDensity"), number("erev")
        else:
            setattr(section, attributes["id"], number("condDensity"))
            if attributes["ion"] in ("na", "k"):
                setattr(section, f"e{attributes['ion']}", number("erev"))
