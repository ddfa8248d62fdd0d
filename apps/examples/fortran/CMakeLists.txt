enable_language(Fortran)
find_package(MPI QUIET COMPONENTS Fortran)
if(MPI_Fortran_HAVE_F90_MODULE)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "") # they are C's
  add_executable(example_cg_fortran cg.f90)
  target_link_libraries(example_cg_fortran PRIVATE partita::fortran MPI::MPI_Fortran)
endif()
