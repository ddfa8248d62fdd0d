"""What a checkpoint costs, at ten times the size of each solver's benchmarks."""

import re
from collections.abc import Iterator
from pathlib import Path

import md
import qmc
from neuro import CIRCUITS, Rig

Case = tuple[str, list[object], Path]


def cases(rig: Rig) -> Iterator[Case]:
    bench = rig.bench
    yield "poisson7:216", ["cg", "poisson7:216", "--fixed-iterations", 30], bench.scratch
    for name in md.SCRIPTS:
        script, size = md.stage(bench, name), md.SIZES.get(name, md.TENFOLD)[-1]
        yield name, ["md", name, "-var", "size", size], script.parent
    for name in "passive", "active":
        folder = bench.scratch / name
        rig.module("longer_ring", rig.path(CIRCUITS[name].config), 10, folder)
        yield name, ["neuro", "config.json", "--tstop", 40 if name == "passive" else 10], folder
    for name in "heg246", "diamond2x1x1":
        path = qmc.prepare(bench, name)
        text = re.sub("<qmc .*</qmc>", "", path.read_text(), flags=re.DOTALL)
        section = '<qmc method="vmc"><total_walkers>160</total_walkers><steps>{}</steps></qmc>'
        section = section.format(10 if name == "heg246" else 150)
        path.write_text(text.replace("</simulation>", f"{section}</simulation>"))
        yield name, ["qmc", path.name], path.parent


def measure(rig: Rig) -> None:
    bench = rig.bench
    saved = bench.scratch / "saved.h5"
    print(f"{'':14}{'ranks':>6}{'saves':>7}{'MB':>8}{'seconds':>9}{'of a minute':>13}")
    for name, arguments, folder in cases(rig):
        for ranks in bench.ranks:
            saving = ["--checkpoint", saved, "--checkpoint-every", 0.5]
            output = bench.partita(ranks, *arguments, *saving, cwd=folder)["output"]
            saves, seconds = re.findall(r"^checkpoint +(\d+) +(\S+)$", output, re.MULTILINE)[-1]
            each = float(seconds) / int(saves)
            print(
                f"{name:14}{ranks:6}{saves:>7}{saved.stat().st_size / 1e6:8.1f}{each:9.3f}"
                f"{each / 60:13.2%}",
                flush=True,
            )
