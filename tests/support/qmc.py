"""Runs partita qmc in a copy of an input's folder, and reads what it writes."""

import json
import math
import re
import shutil
from pathlib import Path

from support.command import REFERENCE, CommandTest

EXAMPLES = Path(__file__).resolve().parents[2] / "apps/examples/qmc"
CASES = REFERENCE / "qmc/cases"


def read_table(path):
    """The columns of a scalar.dat or a dmc.dat, by name."""
    header, *rows = path.read_text().splitlines()
    columns = zip(*([float(word) for word in row.split()] for row in rows), strict=True)
    return dict(zip(header.removeprefix("#").split(), columns, strict=True))


def mean_and_error(values, weights):
    """The error is the largest that halving the number of blocks gives, down to 16 of them."""
    total = sum(weights)
    mean = sum(value * weight for value, weight in zip(values, weights, strict=True)) / total
    pulls = [(value - mean) * weight / total for value, weight in zip(values, weights, strict=True)]
    errors = []
    while len(pulls) >= (16 if errors else 2):
        errors.append(math.sqrt(sum(pull**2 for pull in pulls) * len(pulls) / (len(pulls) - 1)))
        pulls = [sum(pulls[k : k + 2]) for k in range(0, len(pulls), 2)]
    return mean, max(errors, default=0)


def statistic(table, quantity, first=0):
    weights, energies = table["BlockWeight"][first:], table["LocalEnergy"][first:]
    if quantity != "Variance":
        return mean_and_error(table[quantity][first:], weights)
    mean, _ = mean_and_error(energies, weights)
    squares = zip(table["LocalEnergy_sq"][first:], energies, strict=True)
    return mean_and_error([square - mean * (2 * own - mean) for square, own in squares], weights)


def section(method="vmc", attributes="", **parameters):
    inner = "".join(f'<parameter name="{k}">{v}</parameter>\n' for k, v in parameters.items())
    return f'<qmc method="{method}" move="pbyp" {attributes}>\n{inner}</qmc>\n'


def with_sections(text, *sections):
    """The input with other sections."""
    bare = re.sub(r"<loop\b.*?</loop>|<qmc\s.*?</qmc>", "", text, flags=re.DOTALL)
    return bare.replace("</simulation>", "".join(sections) + "</simulation>")


class QmcTest(CommandTest):
    def take_case(self, name):
        """Copies a reference input's folder, and gives the input's text."""
        if not CASES.is_dir():
            self.skipTest(f"there is no reference data in {REFERENCE}")
        shutil.copytree(
            (CASES / name).parent, self.folder, dirs_exist_ok=True, copy_function=shutil.copyfile
        )
        self.folder.chmod(0o700)
        return (CASES / name).read_text()

    def qmc(self, name, *arguments, **options):
        summary = self.folder / "summary.json"
        summary.unlink(missing_ok=True)
        run = self.partita("qmc", name, *arguments, "--json", summary, cwd=self.folder, **options)
        run.summary = json.loads(summary.read_text()) if summary.exists() else {}
        return run

    def attempt(self, text, *arguments, **options):
        return self.qmc(self.write(text, "in.xml").name, "--seed", 1, *arguments, **options)

    def simulate(self, text, *arguments, **options):
        for old in self.folder.glob("*.s???.*.dat"):
            old.unlink()
        run = self.attempt(text, *arguments, **options)
        self.assertEqual(run.status, 0, run.errors)
        return run

    def output(self, series, ending="scalar.dat"):
        (path,) = self.folder.glob(f"*.s{series:03}.{ending}")
        return path

    def table(self, series, ending="scalar.dat"):
        return read_table(self.output(series, ending))

    def assert_agrees(self, found, expected, what=""):
        """Each is a mean and its error. The floor is what ten printed digits allow."""
        bound = 4 * math.hypot(found[1], expected[1]) + 1e-9 * max(1, abs(expected[0]))
        self.assertLessEqual(abs(found[0] - expected[0]), bound, f"{what} {found} {expected}")

    def assert_refused(self, run, *phrases):
        """One error, with a file and a line, and before any work."""
        errors = [line for line in run.messages if not line.startswith("partita: warning: ")]
        self.assertEqual((run.status, len(errors)), (2, 1), run.errors)
        self.assertRegex(errors[0], r"^partita: [^ :]+(:\d+|\.h5): .*; ")
        for phrase in phrases:
            self.assertIn(phrase, errors[0])
        self.assertEqual(list(self.folder.glob("*.dat")), [])
