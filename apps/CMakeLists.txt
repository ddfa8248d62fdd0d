add_compile_options(${PARTITA_TYPE_CHECKS})

add_executable(partita_command partita/info.c partita/main.c partita/options.c partita/report.c
               partita/saving.c)
set_target_properties(partita_command PROPERTIES OUTPUT_NAME partita)
target_link_libraries(partita_command PRIVATE partita::partita m)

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
