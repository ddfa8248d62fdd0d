"""compare_spikes FILE REFERENCE DT TSTOP SLACK: prints how many spikes each has before TSTOP, and
how many of the reference's have one of the same cell within SLACK steps."""

import sys
from pathlib import Path

from peers.sonata_files import read_spikes, steps


def main(path: str, reference: str, dt: float, tstop: float, slack: int) -> None:
    found, expected = (steps(read_spikes(Path(p)), dt, tstop - dt / 2) for p in (path, reference))
    shifts = range(-slack, slack + 1)
    near = {(step + shift, name, node) for step, name, node in found for shift in shifts}
    print(len(found), len(expected), sum(spike in near for spike in expected))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), float(sys.argv[4]), int(sys.argv[5]))
