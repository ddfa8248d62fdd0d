"""Reads a SONATA circuit as BMTK does, for a peer to build. Trusts its input."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py

from peers.sonata_files import ENDS, Row, read_rows

PATH_KEYS = re.compile(r".*_(dir|file)|file|network|simulation")
OUTPUT_NAMES = ("spikes_file", "log_file")


def read_config(path: Path) -> Row:
    """With the configs that it points to, and with absolute paths."""
    config = json.loads(path.read_text())
    manifest = config.pop("manifest", {})

    def resolved(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: resolved(each, name) for name, each in value.items()}
        if isinstance(value, list):
            return [resolved(each) for each in value]
        if not isinstance(value, str):
            return value
        while "$" in value:
            value = re.sub(r"\$\w+", lambda name: manifest[name[0]], value)
        is_path = PATH_KEYS.fullmatch(key) and key not in OUTPUT_NAMES
        return path.absolute().parent / value if is_path else value

    merged: Row = resolved(config)
    for key in "simulation", "network":
        if key in merged:
            merged = read_config(merged.pop(key)) | merged
    return merged


def enabled(entries: Any) -> list[Row]:
    return [entry for entry in entries if entry.get("enabled", True)]


class Network:
    """Nodes are rows with a `gid`, a `population` and a `node_id`."""

    def __init__(self, path: Path) -> None:
        self.config = read_config(path)
        self.node_sets = self.config.get("node_sets", {})
        if "node_sets_file" in self.config:
            self.node_sets |= json.loads(self.config["node_sets_file"].read_text())
        self.nodes: list[Row] = []
        self.first_gid: dict[str, int] = {}
        for entry in enabled(self.config["networks"]["nodes"]):
            with h5py.File(entry["nodes_file"]) as file:
                for name, population in file["nodes"].items():
                    first = self.first_gid[name] = len(self.nodes)
                    rows = read_rows(population, "node", entry["node_types_file"])
                    for k, row in enumerate(rows):
                        self.nodes.append(
                            row | {"gid": first + k, "population": name, "node_id": k}
                        )

    def edge_populations(self) -> Iterator[list[Row]]:
        """Edges are rows whose `source` and `target` are nodes."""
        for entry in enabled(self.config["networks"].get("edges", [])):
            with h5py.File(entry["edges_file"]) as file:
                for population in file["edges"].values():
                    edges = read_rows(population, "edge", entry["edge_types_file"])
                    for key, end in zip(("source", "target"), ENDS, strict=True):
                        name = population[end].attrs["node_population"]
                        first = self.first_gid[name.decode() if isinstance(name, bytes) else name]
                        for edge, node in zip(edges, population[end][:].tolist(), strict=True):
                            edge[key] = self.nodes[first + node]
                    yield edges

    def node_set(self, wanted: Any) -> list[Row]:
        if isinstance(wanted, str):
            whole = {} if wanted == "all" else {"population": wanted}
            wanted = self.node_sets.get(wanted, whole)
        if isinstance(wanted, list):
            return [self.nodes[gid] for gid in wanted]
        choices = {k: v if isinstance(v, list) else [v] for k, v in wanted.items()}
        return [node for node in self.nodes if all(node.get(k) in v for k, v in choices.items())]

    def inputs(self) -> list[Row]:
        return enabled(self.config.get("inputs", {}).values())

    def component(self, folder: str, name: str) -> Path:
        return Path(self.config["components"][f"{folder}_dir"], name)

    def morphology(self, node: Row) -> Path:
        return self.component("morphologies", node["morphology"].removesuffix(".swc") + ".swc")
