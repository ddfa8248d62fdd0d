"""Test matrices as {(row, column): value}, counted from 0, and their files."""

import gzip
import math
import random
import struct
from fractions import Fraction


def size(matrix):
    return 1 + max(row for row, _ in matrix)


def from_couplings(rows, couplings, shift):
    """The graph Laplacian of {(i, j): weight}, plus `shift` on the diagonal."""
    matrix = {(row, row): shift for row in range(rows)}
    for (i, j), weight in couplings.items():
        matrix[i, j] = matrix[j, i] = -weight
        matrix[i, i] += weight
        matrix[j, j] += weight
    return matrix


def irregular(rows, dense=0, seed=1):
    """Three random couplings for each row, and `dense` rows that couple to all."""
    draw = random.Random(seed)
    pairs = [(row, draw.randrange(rows)) for row in range(rows) for _ in range(3)]
    pairs += [(row, rows // (k + 2)) for k in range(dense) for row in range(rows)]
    couplings = {(max(p), min(p)): draw.uniform(0.1, 2) for p in pairs if p[0] != p[1]}
    return from_couplings(rows, couplings, 0.05)


def grid(side, shift, draw=None):
    """Five-point diffusion without boundary values: singular if `shift` is 0."""
    cells = range(side * side)
    pairs = [(k, k - 1) for k in cells if k % side] + [(k, k - side) for k in cells if k >= side]
    return from_couplings(
        side * side, {p: draw.uniform(0.1, 2) if draw else 1 for p in pairs}, shift
    )


def lower(matrix):
    return {place: value for place, value in matrix.items() if place[0] >= place[1]}


def market_lines(matrix, symmetry="general"):
    rows = size(matrix)
    entries = lower(matrix) if symmetry == "symmetric" else matrix
    head = [f"%%MatrixMarket matrix coordinate real {symmetry}", f"{rows} {rows} {len(entries)}"]
    return head + [f"{i + 1} {j + 1} {value!r}" for (i, j), value in entries.items()]


def market(matrix, symmetry="general"):
    return "\n".join(market_lines(matrix, symmetry)) + "\n"


def market_vector(values):
    head = f"%%MatrixMarket matrix array real general\n{len(values)} 1\n"
    return head + "".join(f"{value!r}\n" for value in values)


def petsc(matrix, integer="i"):
    rows, places = size(matrix), sorted(matrix)
    lengths = [0] * rows
    for row, _ in places:
        lengths[row] += 1
    integers = [1211216, rows, rows, len(places), *lengths, *(column for _, column in places)]
    return struct.pack(
        f">{len(integers)}{integer}{len(places)}d", *integers, *map(matrix.get, places)
    )


def petsc_vector(values, integer="i"):
    return struct.pack(f">2{integer}{len(values)}d", 1211214, len(values), *values)


def harwell_boeing(matrix, kind="RSA", form="(3E25.16)", spell="{:25.16E}".format):
    """Indices fill their fields, and so touch."""
    entries = lower(matrix) if kind[1] in "Ss" else matrix
    rows, places = size(matrix), sorted(entries, key=lambda place: place[::-1])
    pointers = [1 + sum(column < k for _, column in places) for k in range(rows + 1)]
    width = len(str(rows))

    def fold(fields, per_line):
        return ["".join(fields[k : k + per_line]) for k in range(0, len(fields), per_line)]

    sections = [
        fold([f"{pointer:5}" for pointer in pointers], 16),
        fold([f"{row + 1:{width}}" for row, _ in places], 20),
        fold([spell(entries[place]) for place in places], 3),
    ]
    counts = [sum(map(len, sections)), *map(len, sections), 0]
    head = [
        f"{'A test matrix':72}TEST",
        "".join(f"{count:14}" for count in counts),
        f"{kind:14}{rows:14}{rows:14}{len(places):14}{0:14}",
        f"{'(16I5)':16}{f'(20I{width})':16}{form:20}",
    ]
    return "\n".join(head + [line for section in sections for line in section]) + "\n"


def read_market(path):
    """Enough of the format for the reference matrices."""
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    banner, *lines = text.decode().splitlines()
    matrix = {}
    for line in [line for line in lines if not line.startswith("%")][1:]:
        i, j, value = line.split()
        matrix[int(i) - 1, int(j) - 1] = float(value)
        if "symmetric" in banner:
            matrix[int(j) - 1, int(i) - 1] = float(value)
    return matrix


def read_vector(path):
    return [float(line) for line in path.read_text().splitlines()[2:]]


def row_sums(matrix):
    """A times ones, added from left to right."""
    sums = [0.0] * size(matrix)
    for (row, _), value in sorted(matrix.items()):
        sums[row] += value
    return sums


def relative_residual(matrix, b, x):
    """Without any rounding, until the square root."""
    residual, exact_x = list(map(Fraction, b)), list(map(Fraction, x))
    for (row, column), value in matrix.items():
        residual[row] -= Fraction(value) * exact_x[column]
    return math.sqrt(sum(r * r for r in residual) / sum(Fraction(value) ** 2 for value in b))
