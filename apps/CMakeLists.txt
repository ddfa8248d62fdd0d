add_compile_options(${PARTITA_TYPE_CHECKS})

add_executable(partita_command partita/info.c partita/main.c partita/options.c partita/report.c
               partita/plot.c partita/saving.c)
set_target_properties(partita_command PROPERTIES OUTPUT_NAME partita)
target_link_libraries(partita_command PRIVATE partita::partita m)

# The build's tree has the plotter where an installed one does, as seen from the command.
include(GNUInstallDirs)
file(RELATIVE_PATH plotter ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/partita/plot)
get_filename_component(plotter_in_build ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${plotter} ABSOLUTE)
file(MAKE_DIRECTORY ${plotter_in_build})
file(GLOB plotter_files plot/*.py)
foreach(file IN LISTS plotter_files)
  configure_file(${file} ${plotter_in_build} COPYONLY)
endforeach()
set(PARTITA_PLOT_PYTHON /usr/bin/python3 CACHE STRING "For partita plot: with matplotlib and h5py")
set_source_files_properties(partita/plot.c PROPERTIES COMPILE_DEFINITIONS
  "DEFAULT_PYTHON=\"${PARTITA_PLOT_PYTHON}\";PLOTTER_FROM_COMMAND=\"${plotter}\"")

add_executable(machine_limits EXCLUDE_FROM_ALL bench/machine_limits.c)
target_compile_options(machine_limits PRIVATE -march=native)

add_executable(heat examples/heat.c)
target_link_libraries(heat PRIVATE partita::partita partita::offload)

add_library(count_mpi MODULE bench/count_mpi.c)
target_link_libraries(count_mpi PRIVATE MPI::MPI_C)

if(PARTITA_CG)
  target_sources(partita_command PRIVATE partita/cg.c)

  add_executable(example_cg examples/cg.c)
  target_link_libraries(example_cg PRIVATE partita::partita)

  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER AND NOT PARTITA_SANITIZE)
    add_subdirectory(examples/fortran)
  endif()

  add_executable(matrix_tool bench/matrix_tool.c)
  target_link_libraries(matrix_tool PRIVATE partita::partita m)

  if(PT_HAVE_PETSC)
    add_executable(petsc_cg bench/petsc_cg.c)
    target_link_libraries(petsc_cg PRIVATE PkgConfig::PARTITA_PETSC MPI::MPI_C)
  endif()
endif()

if(PT_HAVE_MD)
  target_sources(partita_command PRIVATE partita/md.c)

  add_executable(example_md examples/md.c)
  target_link_libraries(example_md PRIVATE partita::partita)
endif()

if(PT_HAVE_NEURO)
  target_sources(partita_command PRIVATE partita/neuro.c)

  add_executable(example_neuro examples/neuro.c)
  target_link_libraries(example_neuro PRIVATE partita::partita)
endif()

if(PT_HAVE_QMC)
  target_sources(partita_command PRIVATE partita/qmc.c)

  add_executable(example_qmc examples/qmc.c)
  target_link_libraries(example_qmc PRIVATE partita::partita)
endif()
