"""longer_ring CONFIG COPIES FOLDER: joins copies of a ring into one, as FOLDER/config.json."""

import json
import sys
from pathlib import Path

from peers.sonata_config import Network
from peers.sonata_files import Row, write_edges, write_nodes

ADDED_IN_READING = ("gid", "population", "node_id", "node_type_id", "edge_type_id")


def columns(row: Row) -> Row:
    return {k: v for k, v in row.items() if k not in (*ADDED_IN_READING, "source", "target")}


def write(config: Path, copies: int, folder: Path) -> Path:
    """An edge that closed the ring comes from the copy before, so that every copy fires alike."""
    ring = Network(config)
    size, name = len(ring.nodes), ring.nodes[0]["population"]
    (own_edges,) = ring.edge_populations()
    edges = []
    for first in range(0, copies * size, size):
        for edge in own_edges:
            target = edge["target"]["gid"]
            behind = (target - edge["source"]["gid"]) % size
            source = (first + target - behind) % (copies * size)
            ends = {"source_node_id": source, "target_node_id": first + target}
            edges.append(columns(edge) | ends)
    for given in ring.inputs():
        gids = [node["gid"] for node in ring.node_set(given["node_set"])]
        node_ids = [copy * size + gid for copy in range(copies) for gid in gids]
        given["node_set"] = {"population": name, "node_id": node_ids}

    folder.mkdir(parents=True, exist_ok=True)
    longer = {key: ring.config[key] for key in ("run", "conditions", "inputs", "components")}
    longer["manifest"] = {"$BASE_DIR": "."}
    longer["output"] = {"output_dir": "$BASE_DIR/output", "spikes_file": "spikes.h5"}
    longer["networks"] = {
        "nodes": [write_nodes(folder, name, [columns(node) for node in ring.nodes] * copies)],
        "edges": [write_edges(folder, name, name, edges)],
    }
    path = folder / "config.json"
    path.write_text(json.dumps(longer, default=str))
    return path


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
