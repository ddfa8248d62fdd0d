"""Turns the files of a run into panels."""

import json
import math
import statistics
from collections.abc import Iterator
from pathlib import Path

import h5py
from panels import Bars, Chart, Curve, Numbers, Panel

MOST_TRACES, MOST_POINTS, MOST_SPIKES = 8, 20_000, 500_000
# They hold other stages, or are counted in them.
TOTALS = {"setup", "run", "solve", "hierarchy", "transfer"}


class Unreadable(Exception):
    pass


def summary_panels(path: Path) -> Iterator[Panel]:
    summary = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(summary, dict) or "solver" not in summary:
        return
    history = [row for row in summary.get("history", []) if row["residual"]]
    if history:
        curve = Curve([row["iteration"] for row in history], [row["residual"] for row in history])
        yield Chart("residual", "iteration", "|r| / |b|", [curve], is_logarithmic=True)
    totals = TOTALS if summary["solver"] == "cg" else TOTALS - {"solve"}
    stages = {name: time for name, time in summary["seconds"].items() if name not in totals}
    yield Bars("where the time went", {name: time for name, time in stages.items() if time > 0})


def numbers_in(words: list[str]) -> list[float]:
    try:
        return [float(word) for word in words]
    except ValueError:
        return []


def thermo_tables(path: Path) -> Iterator[dict[str, Numbers]]:
    """A table has a line of names, rows of as many numbers, and perhaps warnings among them."""
    names: list[str] = []
    rows: list[list[float]] = []
    for line in [*path.read_text(encoding="utf-8", errors="replace").splitlines(), "end"]:
        words = line.split()
        numbers = numbers_in(words)
        if numbers and len(numbers) == len(names):
            rows.append(numbers)
        elif not line.startswith("WARNING"):
            if rows and not any(numbers_in([name]) for name in names):
                yield dict(zip(names, zip(*rows, strict=True), strict=True))
            names, rows = words, []


def log_panels(path: Path, x: str | None) -> Iterator[Panel]:
    charts: dict[str, Chart] = {}
    for table in thermo_tables(path):
        if x and x not in table:
            continue
        along = x or next((name for name in ("Step", "Time") if name in table), None)
        for name, values in table.items():
            if name not in {"Step", "Time", x}:
                chart = charts.setdefault(name, Chart(name, (along or "row").lower(), ""))
                chart.curves.append(Curve(table[along] if along else range(len(values)), values))
    yield from charts.values()


def sonata_panels(path: Path) -> Iterator[Panel]:
    with h5py.File(path) as file:
        raster = Chart("spikes", "time, ms", "node", is_raster=True)
        for name, spikes in file.get("spikes", {}).items():
            every = 1 + len(spikes["timestamps"]) // MOST_SPIKES
            raster.curves.append(
                Curve(spikes["timestamps"][::every], spikes["node_ids"][::every], name)
            )
        if raster.curves:
            yield raster
        for name, report in file.get("report", {}).items():
            data, mapping = report["data"], report["mapping"]
            start, end, step = mapping["time"][:]
            frames = range(0, round((end - start) / step), 1 + len(data) // MOST_POINTS)
            nodes, pointers = mapping["node_ids"], mapping["index_pointer"]
            unit = data.attrs.get("units", "")
            chart = Chart(f"{path.stem} of {name}", "time, ms", unit)
            for k in range(0, len(nodes), math.ceil(len(nodes) / MOST_TRACES)):
                values = data[: frames.stop : frames.step, int(pointers[k])]
                chart.curves.append(
                    Curve([start + step * n for n in frames], values, str(nodes[k]))
                )
            yield chart


def error_of(values: Numbers) -> float:
    """By reblocking: the largest that pairing neighbours gives, down to 16 values."""
    errors = [0.0]
    while len(values) >= (16 if len(errors) > 1 else 2):
        errors.append(statistics.stdev(values) / math.sqrt(len(values)))
        values = [(a + b) / 2 for a, b in zip(values[::2], values[1::2], strict=False)]
    return max(errors)


def energy_panels(paths: list[Path]) -> Iterator[Panel]:
    """The series follow one another. A band leaves out the first fifth of its series."""
    chart, done = Chart("energy, with mean and standard error", "block", "hartree"), 0
    for path in paths:
        header, *lines = path.read_text(encoding="utf-8").splitlines()
        names = header.removeprefix("#").split()
        rows = [row for line in lines if len(row := line.split()) == len(names)]
        energies = [float(row[names.index("LocalEnergy")]) for row in rows]
        if not energies:
            continue
        first = len(energies) // 5
        band = done + first, statistics.fmean(energies[first:]), error_of(energies[first:])
        label = f"{path.name.split('.')[-3]}: {band[1]:.5f} ± {band[2]:.5f}"
        chart.curves.append(Curve(range(done, done + len(energies)), energies, label, band))
        done += len(energies)
    if chart.curves:
        yield chart


def panels_of(path: Path, x: str | None) -> Iterator[Panel]:
    if path.name.endswith(".scalar.dat"):
        return energy_panels([path])
    readers = {".json": summary_panels, ".h5": sonata_panels}
    return readers[path.suffix](path) if path.suffix in readers else log_panels(path, x)


def panels_in(folder: Path, x: str | None) -> Iterator[Panel]:
    yield from energy_panels(sorted(folder.glob("*.scalar.dat")))
    for pattern in "log.*", "*.log", "*.h5", "*.json":
        for path in sorted(folder.glob(pattern)):
            if path.suffix not in {".png", ".pdf", ".svg"}:
                yield from read_all(path, panels_of(path, x))


def read_all(path: Path, panels: Iterator[Panel]) -> list[Panel]:
    try:
        return list(panels)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unreadable(f"{path}: cannot be read: {error}; check the file") from error


def read(path: Path, x: str | None) -> list[Panel]:
    panels = read_all(path, panels_in(path, x) if path.is_dir() else panels_of(path, x))
    if not panels:
        raise Unreadable(f"{path}: there is nothing to draw; see partita plot --help")
    return panels
