#!/usr/bin/env python3
"""What each kernel of an NVIDIA build needs of a card. It takes no card.

    ci/gpu_report.py CUOBJDUMP LIBRARY

Fails if a kernel runs in generic mode, or if any takes a variable from the device's heap.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

CUDA_ELF = re.compile(rb"\x7fELF\x02.{13}\xbe\x00", re.DOTALL)
GENERIC, MODE_AT = 1, 2  # in a kernel's environment, as LLVM 19 lays it out


def output_of(*command: object) -> str:
    return subprocess.check_output(
        [str(word) for word in command], text=True, stderr=subprocess.STDOUT
    )


def modes_in(image: Path) -> dict[str, int]:
    data = image.read_bytes()
    sections = re.findall(r"\[ *(\d+)\] \S+ +\S+ +\w{16} (\w+)", output_of("readelf", "-SW", image))
    starts = {number: int(offset, 16) for number, offset in sections}
    symbols = re.findall(
        r": (\w{16}) .* (\d+) (\S+)_kernel_environment", output_of("readelf", "-sW", image)
    )
    return {name: data[starts[section] + int(at, 16) + MODE_AT] for at, section, name in symbols}


def main(cuobjdump: str, library: str) -> str | None:
    data = Path(library).read_bytes()
    found = CUDA_ELF.search(data)
    if not found:
        return f"gpu_report: {library} has no code for NVIDIA"
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder) / "kernels.cubin"
        image.write_bytes(data[found.start() :])
        modes, usage = modes_in(image), output_of(cuobjdump, "-res-usage", image)
        uses_heap = re.search(r" malloc$", output_of("readelf", "-sW", image), re.MULTILINE)
    print(f"{'kernel':40}{'registers':>10}{'stack':>8}{'shared':>8}")
    for name, *needs in re.findall(r"Function (\S+):\s+REG:(\d+) STACK:(\w+) SHARED:(\d+)", usage):
        if name in modes:
            print("{:40}{:>10}{:>8}{:>8}".format(name.split("_", 6)[-1], *needs))
    if generic := [name for name, mode in modes.items() if mode == GENERIC]:
        return f"gpu_report: in generic mode: {' '.join(generic)}"
    if uses_heap:
        return "gpu_report: a kernel calls malloc; -Rpass-missed=openmp-opt names its variable"
    return None if modes else "gpu_report: no kernel was found"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
