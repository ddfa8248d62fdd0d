"""Compiles .mod files for the NEURON that this Python imports."""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GAP = Path(__file__).with_name("gap.mod")


def compiled(sources: list[Path], cache: Path) -> Path:
    """A folder for neuron.load_mechanisms, which is built once for each set of contents."""
    # An input's spikes are replayed without BMTK's VecStim, which needs C++ on some NEURONs.
    texts = {path.name: path.read_bytes() for path in sorted(sources)}
    texts = {name: text for name, text in texts.items() if not re.search(rb"\bVecStim\b", text)}
    key = hashlib.sha256(repr((sys.executable, texts)).encode()).hexdigest()
    folder = cache / f"neuron-{key[:16]}"
    if folder.is_dir():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(dir=cache))
    for name, text in texts.items():
        (work / name).write_bytes(text)
    compiler = shutil.which("nrnivmodl", path=Path(sys.executable).parent) or "nrnivmodl"
    done = subprocess.run([compiler], cwd=work, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"nrnivmodl failed in {work}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    try:
        work.rename(folder)
    except OSError:  # another process was faster
        shutil.rmtree(work)
    return folder
