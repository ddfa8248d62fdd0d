"""Writes and reads SONATA's files: populations with their type tables, spikes and reports."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Row = dict[str, Any]
Spikes = dict[str, list[tuple[float, int]]]  # by population: time and node id

# What differs from node to node, or edge to edge. All else goes into the table of types.
OWN_COLUMNS = {
    *("x", "y", "z", "tuning_angle", "layer", "syn_weight", "nsyns"),
    *("sec_id", "sec_x", "afferent_section_id", "afferent_section_pos"),
}
ENDS = ("source_node_id", "target_node_id")
INDICES = ("source_to_target", "target_to_source")


def create(path: Path) -> Any:
    file = h5py.File(path, "w")
    file.attrs["magic"] = np.uint32(0x0A7A)
    file.attrs["version"] = np.array([0, 1], np.uint32)
    return file


def write_table(path: Path, rows: Sequence[Row]) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with path.open("w", newline="") as file:
        table = csv.DictWriter(file, columns, "NULL", delimiter=" ", lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


def read_table(path: Path, separator: str = " ") -> list[Row]:
    def value(text: str) -> Any:
        for kind in int, float:
            try:
                return kind(text)
            except ValueError:
                pass
        return {"True": True, "False": False}.get(text, text)

    with path.open(newline="") as file:
        rows = csv.DictReader(file, delimiter=separator)
        return [{k: value(v) for k, v in row.items() if v not in ("NULL", "NONE")} for row in rows]


def write_rows(population: Any, kind: str, rows: Sequence[Row], types_path: Path) -> None:
    """Rows with the same columns of their own share a group."""
    types: dict[tuple[Any, ...], int] = {}
    groups: dict[tuple[str, ...], list[Row]] = {}
    type_ids, group_ids, indices = [], [], []
    for row in rows:
        shared = tuple((k, str(v)) for k, v in row.items() if k not in OWN_COLUMNS.union(ENDS))
        type_ids.append(types.setdefault(shared, 100 + len(types)))
        own = tuple(sorted(OWN_COLUMNS.intersection(row)))
        indices.append(len(groups.setdefault(own, [])))
        group_ids.append(list(groups).index(own))
        groups[own].append(row)
    population[f"{kind}_type_id"] = np.array(type_ids, np.uint32)
    population[f"{kind}_group_id"] = np.array(group_ids, np.uint32)
    population[f"{kind}_group_index"] = np.array(indices, np.uint64)
    for number, (columns, members) in enumerate(groups.items()):
        group = population.create_group(str(number))
        for name in columns:
            group[name] = [row[name] for row in members]
    write_table(types_path, [{f"{kind}_type_id": n, **dict(row)} for row, n in types.items()])


def read_rows(population: Any, kind: str, types_path: Path) -> list[Row]:
    types = {row[f"{kind}_type_id"]: row for row in read_table(types_path)}
    type_ids, group_ids, indices = (
        population[f"{kind}_{name}"][:].tolist() for name in ("type_id", "group_id", "group_index")
    )
    groups = {
        number: {name: column[:].tolist() for name, column in population[str(number)].items()}
        for number in set(group_ids)
    }
    return [
        types[type_id] | {name: column[index] for name, column in groups[group_id].items()}
        for type_id, group_id, index in zip(type_ids, group_ids, indices, strict=True)
    ]


def write_nodes(folder: Path, name: str, nodes: Sequence[Row]) -> Row:
    """Returns the population's entry in a config."""
    entry = {"nodes_file": f"{name}_nodes.h5", "node_types_file": f"{name}_node_types.csv"}
    with create(folder / entry["nodes_file"]) as file:
        population = file.create_group(f"nodes/{name}")
        population["node_id"] = np.arange(len(nodes), dtype=np.uint64)
        write_rows(population, "node", nodes, folder / entry["node_types_file"])
    return {key: f"$BASE_DIR/{file}" for key, file in entry.items()}


def write_index(index: Any, node_ids: Sequence[int]) -> None:
    runs: list[list[list[int]]] = [[] for _ in range(max(node_ids) + 1)]
    for edge, node in enumerate(node_ids):
        if runs[node] and runs[node][-1][1] == edge:
            runs[node][-1][1] += 1
        else:
            runs[node].append([edge, edge + 1])
    bounds = np.cumsum([0, *map(len, runs)]).astype(np.uint64)
    index["node_id_to_range"] = np.column_stack([bounds[:-1], bounds[1:]])
    index["range_to_edge_id"] = np.array([run for node in runs for run in node], np.uint64)


def write_edges(folder: Path, source: str, target: str, edges: Sequence[Row]) -> Row:
    """Keeps the edges' order. Returns the population's entry in a config."""
    name = f"{source}_{target}"
    entry = {"edges_file": f"{name}_edges.h5", "edge_types_file": f"{name}_edge_types.csv"}
    with create(folder / entry["edges_file"]) as file:
        population = file.create_group(f"edges/{source}_to_{target}")
        for end, nodes, index in zip(ENDS, (source, target), INDICES, strict=True):
            node_ids = [edge[end] for edge in edges]
            population[end] = np.array(node_ids, np.uint64)
            population[end].attrs["node_population"] = nodes
            write_index(population.create_group(f"indices/{index}"), node_ids)
        write_rows(population, "edge", edges, folder / entry["edge_types_file"])
    return {key: f"$BASE_DIR/{file}" for key, file in entry.items()}


def write_spikes(path: Path, spikes: Spikes) -> None:
    if path.suffix == ".csv":
        rows = [
            {"timestamps": time, "population": name, "node_ids": node}
            for name, fired in spikes.items()
            for time, node in fired
        ]
        write_table(path, rows)
        return
    with create(path) as file:
        for name, fired in spikes.items():
            file[f"spikes/{name}/timestamps"] = np.array([time for time, _ in fired], float)
            file[f"spikes/{name}/timestamps"].attrs["units"] = "ms"
            file[f"spikes/{name}/node_ids"] = np.array([node for _, node in fired], np.uint64)


def read_spikes(path: Path) -> Spikes:
    """In the file's order, without the populations that are silent."""
    spikes: Spikes = {}
    if path.suffix == ".csv":
        for row in read_table(path):
            spikes.setdefault(row["population"], []).append((row["timestamps"], row["node_ids"]))
        return spikes
    with h5py.File(path) as file:
        for name, group in file.get("spikes", {}).items():
            times, nodes = group["timestamps"][:].tolist(), group["node_ids"][:].tolist()
            if times:
                spikes[name] = list(zip(times, nodes, strict=True))
    return spikes


def steps(spikes: Spikes, dt: float, before: float = np.inf) -> list[tuple[int, str, int]]:
    """Step, population and node id, sorted: equal for spikes that are on the same steps."""
    return sorted(
        (round(time / dt + 1e-6), name, node)
        for name, fired in spikes.items()
        for time, node in fired
        if time < before
    )


@dataclass
class Trace:
    """One cell's part of a report."""

    sections: list[int]
    positions: list[float]
    data: Any  # frames by compartments


@dataclass
class Report:
    time: list[float]  # start, end and step
    cells: dict[int, Trace]


def write_report(path: Path, populations: Mapping[str, Report]) -> None:
    def joined(lists: Iterable[Sequence[float]]) -> list[float]:
        return [value for values in lists for value in values]

    with create(path) as file:
        for name, report in populations.items():
            traces = report.cells.values()
            file[f"report/{name}/data"] = np.hstack([trace.data for trace in traces])
            mapping = file.create_group(f"report/{name}/mapping")
            mapping["node_ids"] = list(report.cells)
            mapping["element_ids"] = joined(trace.sections for trace in traces)
            mapping["element_pos"] = joined(trace.positions for trace in traces)
            mapping["index_pointer"] = np.cumsum([0, *(len(trace.sections) for trace in traces)])
            mapping["time"] = report.time


def read_report(path: Path) -> dict[str, Report]:
    populations = {}
    with h5py.File(path) as file:
        for name, group in file["report"].items():
            data = group["data"][:]
            mapping = {key: column[:].tolist() for key, column in group["mapping"].items()}
            populations[name] = Report(mapping["time"], {})
            for k, node in enumerate(mapping["node_ids"]):
                own = slice(*mapping["index_pointer"][k : k + 2])
                populations[name].cells[node] = Trace(
                    mapping["element_ids"][own], mapping["element_pos"][own], data[:, own]
                )
    return populations
