"""The commands that the README and the tutorial show, run as they stand."""

import gzip
import re
import shutil
import unittest
from pathlib import Path

from support.command import BUILD, CommandTest, launch

ROOT = Path(__file__).resolve().parents[2]
HEADER = "%%MatrixMarket matrix"


def shown(page, language):
    text = (ROOT / page).read_text()
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)).splitlines()


class Manual(CommandTest):
    """On the build at hand, in place of the one that ci/quickstart would make."""

    left_out = ("ci/test", "ci/quickstart")

    def check_out(self):
        (self.folder / "apps").symlink_to(ROOT / "apps")
        (self.folder / "build").mkdir()
        (self.folder / "build/release").symlink_to(BUILD)

    def follow(self, page):
        lines = [line for line in shown(page, "sh") if not line.startswith(self.left_out)]
        # bash -e would overlook a failure before &&.
        script = "\n".join(lines).replace(" && ", "\n")
        options = {"cwd": self.folder, "env": {"HOME": self.folder}, "timeout": 1200}
        done = launch("bash", "-exo", "pipefail", "-c", script, **options)
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])
        return done.stdout

    def test_the_readme_and_the_tutorial(self):
        self.check_out()
        matrix = f"{HEADER} coordinate real symmetric\n2 2 3\n1 1 2\n2 1 1\n2 2 2\n"
        self.write(gzip.compress(matrix.encode()), "A.mtx.gz")
        self.write(f"{HEADER} array real general\n2 1\n3\n3\n", "b.mtx")
        (self.folder / "app").symlink_to(BUILD / "bin/petsc_ex2")
        self.assertIn("Norm of error", self.follow("README.md"))
        self.assertEqual([float(x) for x in self.solution.read_text().split()[-2:]], [1, 1])
        self.assertIn("step 200: heat", self.follow("docs/tutorial.md"))


class FreshCopy(Manual):
    left_out = ("ci/test",)

    def check_out(self):
        unwanted = shutil.ignore_patterns("build", ".git")
        shutil.copytree(ROOT, self.folder, ignore=unwanted, dirs_exist_ok=True)


class Text(unittest.TestCase):
    def test_the_tutorial_quotes_the_example(self):
        source = (ROOT / "apps/examples/heat.c").read_text()
        quoted = shown("docs/tutorial.md", "c")
        self.assertGreater(len(quoted), 10)
        for line in quoted:
            self.assertIn(line.strip(), source)

    def test_links_lead_somewhere(self):
        for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                    self.assertIn(anchor, anchors, page)


if __name__ == "__main__":
    unittest.main()
