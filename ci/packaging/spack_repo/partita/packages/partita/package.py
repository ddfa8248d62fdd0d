from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

SOLVERS = ("md", "neuro", "qmc")


class Partita(CMakePackage):
    """Solvers over MPI ranks and GPUs, with the same bits on any number of them."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("md", default=True, description="Molecular dynamics")
    variant("neuro", default=True, description="Networks of neurons")
    variant("qmc", default=True, description="Quantum Monte Carlo")
    variant("fftw", default=True, when="+qmc", description="Spline orbitals; FFTW is under the GPL")
    variant("petsc", default=False, description="The plug-in for PETSc")
    variant("offload", default="none", values=("none", "nvidia", "amd"), description="GPU kernels")
    variant("gpu_arch", default="default", values=str, description="Such as sm_80 or gfx90a")

    depends_on("c", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi@3:")
    depends_on("zlib-api")
    depends_on("jansson@2.13:")
    depends_on("petsc@3.18: +double ~complex +mpi", when="+petsc")
    depends_on("random123", type="build", when="+md")
    depends_on("random123", type="build", when="+qmc")
    depends_on("netlib-lapack", when="+qmc")
    depends_on("fftw@3:", when="+fftw")
    depends_on("cuda@12", when="offload=nvidia")
    depends_on("rocm-device-libs", when="offload=amd")
    for solver in ("+neuro", "+qmc"):
        depends_on("hdf5 +mpi", when=solver)
        depends_on("expat", when=solver)
    for device in ("nvidia", "amd"):
        conflicts("%gcc", when=f"offload={device}", msg="offload needs clang 19")

    def cmake_args(self) -> list[str]:
        switches = (*SOLVERS, "petsc", "offload")
        arguments = [self.define_from_variant(f"PARTITA_{name.upper()}", name) for name in switches]
        arguments.append(self.define("PARTITA_TESTS", self.run_tests))
        if not self.spec.satisfies("gpu_arch=default"):
            arguments.append(self.define_from_variant("PARTITA_GPU_ARCH", "gpu_arch"))
        if self.spec.satisfies("offload=nvidia"):
            arguments.append(self.define("PARTITA_CUDA_DIR", self.spec["cuda"].prefix))
        return arguments
