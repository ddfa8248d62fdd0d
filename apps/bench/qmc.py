"""partita qmc beside QMCPACK, on the same inputs and one core."""

import math
import re
import shutil
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Bench, costs, run

INPUTS = ["heg14", "heg54", "heg114", "heg246", "H2O", "diamond2x1x1"]
GROUPS = 8  # of blocks, for an error bar


def mean_and_error(values: Sequence[float]) -> tuple[float, float]:
    size = max(1, len(values) // GROUPS)
    means = [statistics.fmean(values[k : k + size]) for k in range(0, len(values), size)]
    return statistics.fmean(values), statistics.stdev(means) / math.sqrt(len(means))


@dataclass
class Result:
    """Of the last series."""

    seconds: float
    columns: dict[str, tuple[float, ...]]


def take_result(folder: Path, seconds: float) -> Result:
    paths = sorted(folder.glob("*.s???.scalar.dat"))
    header, *rows = paths[-1].read_text().splitlines()
    for path in paths:
        path.unlink()
    columns = zip(*(map(float, row.split()) for row in rows), strict=True)
    return Result(seconds, dict(zip(header[1:].split(), columns, strict=True)))


def prepare(bench: Bench, name: str) -> Path:
    """A copy of the input, with the files that it names."""
    given = Path(name) if name.endswith(".xml") else bench.reference / f"qmc/bench/{name}.xml"
    if not given.is_file():
        sys.exit(f"bench: {given} is missing; name the reference data with --reference")
    folder = bench.scratch / "qmc"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    home = given.resolve().parent
    text = re.sub(r'href="(?!/)', lambda _: f'href="{home}/', given.read_text())
    (folder / given.name).write_text(text)
    return folder / given.name


def compare(name: str, quantity: str, ours: Result, theirs: Result) -> str:
    own, other = (mean_and_error(each.columns[quantity]) for each in (ours, theirs))
    if abs(own[0] - other[0]) > 5 * math.hypot(own[1], other[1]):
        sys.exit(f"bench: {name}: {quantity} is {own}, but QMCPACK's is {other}")
    return f"{own[0]:10.4f}{other[0]:10.4f}{math.hypot(own[1], other[1]):8.4f}"


def against_qmcpack(bench: Bench, program: Path | None, inputs: Sequence[str]) -> None:
    found = program and shutil.which(program)
    if not found:
        sys.exit("bench: name a QMCPACK program with --qmcpack")
    print(f"{'':14}{'thousand moves/s':>20}{'':22}{'energy':>20}{'':8}{'acceptance':>20}")
    both = f"{'partita':>10}{'QMCPACK':>10}"
    print(f"{'input':14}{both}{'ratio':>8}{'range':>14}{both}{'error':>8}{both}{'error':>8}")
    medians = []
    for name in inputs:
        path, pairs = prepare(bench, name), []
        for _ in range(bench.repeats):
            series = bench.partita(1, "qmc", path.name, cwd=path.parent)["series"][-1]
            ours = take_result(path.parent, series["seconds"])
            log = run(*bench.launcher, "-n", 1, Path(found).absolute(), path.name, cwd=path.parent)
            seconds = re.findall(r"MC\w* Execution time = (\S+)", log)[-1]
            pairs.append((ours, take_result(path.parent, float(seconds))))
        ratios = [theirs.seconds / ours.seconds for ours, theirs in pairs]
        medians.append(statistics.median(ratios))
        rates = [
            series["moves"] / statistics.median(result.seconds for result in side) / 1000
            for side in zip(*pairs, strict=True)
        ]
        agreement = "".join(
            compare(name, each, *pairs[0]) for each in ("LocalEnergy", "AcceptRatio")
        )
        spread = f"{min(ratios):.1f}-{max(ratios):.1f}"
        print(
            f"{path.stem:14}{rates[0]:10.0f}{rates[1]:10.0f}{medians[-1]:8.1f}{spread:>14}{agreement}",
            flush=True,
        )
    print(f"geometric mean of the ratios: {statistics.geometric_mean(medians):.1f}")


def run_with_walkers(bench: Bench, name: str, factor: int) -> dict[str, Any]:
    """As `costs` wants it: the last series alone, with a move of each walker as a step."""
    path = prepare(bench, name)
    pattern = r'(name="total_walkers">)\s*(\d+)'
    path.write_text(re.sub(pattern, lambda m: f"{m[1]}{factor * int(m[2])}", path.read_text()))
    summary = bench.partita(1, "qmc", path.name, cwd=path.parent)
    series = summary["series"][-1]
    summary["seconds"]["run"] = series["seconds"]
    return summary | {"walkers": series["walkers"], "steps": series["moves"] / series["walkers"]}


def scaling(bench: Bench, inputs: Sequence[str], factors: Sequence[int]) -> None:
    print(f"{'input':14}{'walkers':>8}{'ns/move':>10}{'growth':>8}{'kB/walker':>11}{'growth':>8}")
    for name in inputs:
        rounds = [[run_with_walkers(bench, name, k) for k in factors] for _ in range(bench.repeats)]
        for cost in costs(rounds, "walkers"):
            print(
                f"{Path(name).stem:14}{cost.summary['walkers']:8.0f}{1e9 * cost.time:10.0f}"
                f"{cost.time_growth:8.2f}{cost.memory / 1000:11.0f}{cost.memory_growth:8.2f}",
                flush=True,
            )
