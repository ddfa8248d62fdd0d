"""Inside another CMake project, with its flags and its C++, the solver keeps its bits."""

import unittest
from pathlib import Path

from support.command import BUILD, CommandTest, launch

ROOT = Path(__file__).resolve().parents[2]
PARENT = f"""
cmake_minimum_required(VERSION 3.21)
project(parent C CXX)
add_compile_options(-ffast-math)
add_subdirectory("{ROOT}" partita)
add_executable(example "{ROOT}/apps/examples/cg.c")
target_link_libraries(example partita::offload partita::partita)
add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp partita::partita)
"""
FROM_CPP = """
#include <partita/cg.h>
#include <partita/report.h>
int main() { puts(pt_status_name(PT_OK)); }
"""


class ParentProject(CommandTest):
    def test_the_example_prints_the_same(self):
        self.write(PARENT, "CMakeLists.txt")
        self.write(FROM_CPP, "from_cpp.cpp")
        build = self.folder / "build"
        for arguments in [["-S", self.folder, "-B", build], ["--build", build]]:
            done = launch("cmake", *arguments)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(launch(build / "from_cpp").stdout, "ok\n")
        inside = launch(build / "example").stdout
        self.assertIn("digest", inside)
        self.assertEqual(inside, launch(BUILD / "bin" / "example_cg").stdout)


if __name__ == "__main__":
    unittest.main()
