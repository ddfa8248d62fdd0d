"""compare_spikes FILE REFERENCE DT TSTOP SLACK: prints how many spikes the reference has up to
SLACK ms before TSTOP, and how many of either file's lack one of the same cell within SLACK ms."""

import sys
from pathlib import Path

from peers.sonata_files import Spikes, read_spikes, steps


def main(found: Spikes, expected: Spikes, dt: float, tstop: float, slack: float) -> None:
    end, shifts = tstop - slack - dt / 2, range(-round(slack / dt), round(slack / dt) + 1)

    def unmatched(spikes: Spikes, others: Spikes) -> int:
        near = {(step + k, name, node) for step, name, node in steps(others, dt) for k in shifts}
        return sum(spike not in near for spike in steps(spikes, dt, end))

    print(len(steps(expected, dt, end)), unmatched(found, expected) + unmatched(expected, found))


if __name__ == "__main__":
    main(read_spikes(Path(sys.argv[1])), read_spikes(Path(sys.argv[2])), *map(float, sys.argv[3:]))
