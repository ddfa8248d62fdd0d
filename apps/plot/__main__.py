"""partita plot: draws what a run has left, as one picture."""

import argparse
import importlib
import sys
from pathlib import Path
from typing import NoReturn

FAILED, USAGE = 1, 2


def stop(status: int, message: str) -> NoReturn:
    print(f"partita: {message}", file=sys.stderr)
    sys.exit(status)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "partita plot",
        allow_abbrev=False,
        description="Draws what a run has left: a summary from --json, a log or table of md, "
        "spikes and reports of neuro, scalar.dat files of qmc, or all of those in a folder.",
    )
    parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
    parser.add_argument(
        "-o", metavar="FILE", type=Path, help="a .png, .pdf or .svg (PATH.png, or PATH/plot.png)"
    )
    parser.add_argument("-x", metavar="COLUMN", help="draw md's tables against it (Step or Time)")
    return parser.parse_args()


def main() -> None:
    wanted = parse()
    for module in "matplotlib", "h5py":
        try:
            importlib.import_module(module)
        except ImportError:
            stop(FAILED, f"{sys.executable} has no {module}; install it, or set PARTITA_PYTHON")
    from drawing import draw
    from reading import Unreadable, read

    first = wanted.paths[0]
    picture = wanted.o or (first / "plot.png" if first.is_dir() else Path(f"{first}.png"))
    if picture.suffix not in {".png", ".pdf", ".svg"}:
        stop(USAGE, f"{picture}: the kind of picture is not known; give a .png, .pdf or .svg")
    try:
        draw([panel for path in wanted.paths for panel in read(path, wanted.x)], picture)
    except Unreadable as error:
        stop(USAGE, str(error))
    except OSError as error:
        stop(FAILED, f"{picture}: cannot be written: {error.strerror}; check the folder")
    print(picture)


main()
