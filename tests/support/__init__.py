import sys
from pathlib import Path

# The benchmark's package `peers` holds SONATA's file formats and the model in NEURON.
BENCH = Path(__file__).resolve().parents[2] / "apps" / "bench"
sys.path.append(str(BENCH))
