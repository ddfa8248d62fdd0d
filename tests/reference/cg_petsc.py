"""The residual after a fixed number of iterations, against PETSc run live."""

import unittest

from support.command import BUILD, CommandTest, launch

TOOL = BUILD / "bin" / "matrix_tool"


class AgainstPetsc(CommandTest):
    def test_residuals_agree(self):
        diffusion, binary = self.folder / "diffusion.mtx", self.folder / "a.petsc"
        launch(TOOL, "diffusion", 20, diffusion).check_returncode()
        for matrix in ["poisson7:20", "poisson27:20", diffusion]:
            with self.subTest(matrix=matrix):
                launch(TOOL, "petsc", matrix, binary).check_returncode()
                peer = launch(BUILD / "bin" / "petsc_cg", "-f", binary, "-iterations", 20)
                ours = self.solve(matrix, "--fixed-iterations", 20).summary["relative_residual"]
                self.assertAlmostEqual(ours / float(peer.stdout.split()[1]), 1, delta=1e-5)


if __name__ == "__main__":
    unittest.main()
