"""What users get outside the checkout: the installed tree, the .deb, and a fetched copy."""

import os
import re
import shutil
import unittest
from pathlib import Path

from support.command import BUILD, PARTITA, CommandTest, launch

ROOT = Path(__file__).resolve().parents[2]
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(user {language})
{get}
add_executable(example {source})
target_link_libraries(example {targets})
"""


class Outside(CommandTest):
    def must(self, *command, **options):
        done = launch(*command, **{"cwd": self.folder} | options)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr)
        return done.stdout

    def build(self, *options, **project):
        self.write(PROJECT.format(**project), "CMakeLists.txt")
        self.must("cmake", "-S", ".", "-B", "build", *options)
        self.must("cmake", "--build", "build", "--parallel", os.cpu_count())
        return self.folder / "build/example"

    def assert_prints_as(self, program, built_here, **options):
        expected = self.must(BUILD / "bin" / built_here)
        self.assertIn("digest", expected)
        self.assertEqual(self.must(program, ranks=2, **options), expected)


class WithPrefix(Outside):
    def setUp(self):
        super().setUp()
        self.must("cmake", "--install", BUILD, "--prefix", self.folder / "elsewhere")
        self.prefix = (self.folder / "elsewhere").rename(self.folder / "prefix")
        self.examples = self.prefix / "share/partita/examples"


class OwnSolver(WithPrefix):
    def test_heat(self):
        program = self.build(
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            language="C",
            get="find_package(partita REQUIRED)",
            source=self.examples / "heat.c",
            targets="partita::partita partita::offload",
        )
        self.assertEqual(
            *(
                self.must(each, "-n", 13, ranks=ranks)
                for each, ranks in [(program, 2), (BUILD / "bin/heat", 1)]
            )
        )


class Installed(WithPrefix):
    def test_find_package(self):
        program = self.build(
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            language="C",
            get="find_package(partita 0.1 REQUIRED)",
            source=self.examples / "cg.c",
            targets="partita::partita",
        )
        self.assert_prints_as(program, "example_cg")
        self.assertIn("[libpartita.so.0]", self.must("readelf", "-d", program))

    def test_find_package_from_fortran(self):
        if not (BUILD / "bin/example_cg_fortran").exists():
            self.skipTest("there is no Fortran compiler")
        program = self.build(
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            "-DCMAKE_Fortran_FLAGS=-std=f2008 -Wall -Wextra -Werror",
            language="Fortran",
            get="find_package(partita REQUIRED)",
            source=self.examples / "fortran/cg.f90",
            targets="partita::fortran",
        )
        self.assert_prints_as(program, "example_cg_fortran")

    def test_pkg_config(self):
        (found,) = self.prefix.rglob("pkgconfig")
        flags = self.must(
            "pkg-config", "--cflags", "--libs", "partita", env={"PKG_CONFIG_PATH": found}
        )
        self.must("cc", self.examples / "cg.c", *flags.split(), "-o", "example")
        self.assert_prints_as("./example", "example_cg", env={"LD_LIBRARY_PATH": found.parent})

    def test_the_man_page_has_every_option(self):
        page = (self.prefix / "share/man/man1/partita.1").read_text().replace("\\-", "-")
        for command in re.findall(r"^  (\w+)  ", self.must(PARTITA, "--help"), re.M):
            for option in re.findall(r"^  (-[-\w]+)", self.must(PARTITA, command, "--help"), re.M):
                self.assertRegex(page, rf"{option}\b", command)


class Package(Outside):
    def test_its_command_runs_the_four_examples(self):
        if not shutil.which("dpkg-shlibdeps"):
            self.skipTest("Debian's tools are missing")
        self.must("cpack", "--config", BUILD / "CPackConfig.cmake")
        (package,) = self.folder.glob("partita_*.deb")
        self.assertRegex(self.must("dpkg-deb", "--field", package, "Depends"), "libhdf5")
        self.must("dpkg-deb", "--extract", package, "root")
        program, examples = "root/usr/bin/partita", "root/usr/share/partita/examples"
        self.assertRegex(self.must("ldd", program), "libpartita.* => .*/root/usr/")
        for arguments in (
            "cg poisson7:20",
            f"md -in {examples}/md/in.melt",
            f"neuro {examples}/neuro/config.json --output-dir out",
            f"qmc {examples}/qmc/helium.xml",
        ):
            outputs = (self.must(each, *arguments.split()) for each in (program, PARTITA))
            self.assertEqual(*(re.search(r"digest +(\w{32})", text)[1] for text in outputs))


class Fetched(Outside):
    def test_fetch_content(self):
        source = self.folder / "source"
        for name in "src", "include", "ci":
            shutil.copytree(ROOT / name, source / name)
        shutil.copy(ROOT / "CMakeLists.txt", source)
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        for step in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "all"]:
            self.must(*git, *step)
        program = self.build(
            *(f"-DPARTITA_{name}=OFF" for name in ("MD", "NEURO", "QMC")),
            language="C",
            get="include(FetchContent)\n"
            f"FetchContent_Declare(partita GIT_REPOSITORY {source.as_uri()} GIT_TAG main)\n"
            "FetchContent_MakeAvailable(partita)",
            source=ROOT / "apps/examples/cg.c",
            targets="partita::partita",
        )
        self.assert_prints_as(program, "example_cg")


if __name__ == "__main__":
    unittest.main()
