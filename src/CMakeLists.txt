add_compile_options(${PARTITA_TYPE_CHECKS})
configure_file(../include/partita/config.h.in ${PROJECT_BINARY_DIR}/include/partita/config.h)

add_library(partita_headers INTERFACE)
target_include_directories(partita_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(partita_headers INTERFACE MPI::MPI_C)
# From C++, mpi.h would otherwise want the library of MPI's withdrawn C++ bindings.
target_compile_definitions(partita_headers INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_library(partita_internal INTERFACE)
target_include_directories(partita_internal INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(partita_internal INTERFACE partita_headers)

add_library(partita_objects OBJECT
  base/arena.c base/dictionary.c base/error.c base/log.c base/memory.c base/number.c
  base/options.c base/tape.c base/text.c base/timer.c base/version.c
  device/buffer.c device/runtime.c device/scan.c device/vector_unit.c
  comm/collective.c comm/context.c comm/copy_rate.c comm/digest.c comm/directory.c
  comm/halo.c comm/halo_offer.c comm/halo_plan.c
  comm/layout.c comm/node_memory.c comm/part_buffer.c comm/placement.c
  comm/report.c comm/route.c comm/shift.c
  comm/sum.c comm/task.c comm/warnings.c
  io/checkpoint.c io/growing.c io/inputs.c io/journal.c io/reader.c io/shared.c io/slices.c
  io/snapshot.c io/state.c io/stream.c io/summary.c io/writer.c)
target_link_libraries(partita_objects PUBLIC partita_internal partita_offload)
set_source_files_properties(comm/context.c PROPERTIES COMPILE_DEFINITIONS
  "PT_COMPILER_NAME=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\";PT_OFFLOAD_NAME=\"${PARTITA_OFFLOAD_NAME}\"")
set(objects $<TARGET_OBJECTS:partita_objects>)

if(PT_HAVE_HOST_DEVICES)
  target_sources(partita_objects PRIVATE device/guard.c)
endif()
if(PT_HAVE_GZIP)
  target_link_libraries(partita_objects PUBLIC ZLIB::ZLIB)
endif()
if(PT_HAVE_JSON)
  target_link_libraries(partita_objects PUBLIC PkgConfig::PARTITA_JANSSON)
endif()
if(PT_HAVE_MD OR PT_HAVE_QMC)
  target_include_directories(partita_internal SYSTEM INTERFACE ${PARTITA_RANDOM123_DIR})
endif()
if(PT_HAVE_CHECKPOINTS)
  target_sources(partita_objects PRIVATE io/snapshot_file.c)
endif()
if(PT_HAVE_CHECKPOINTS OR PT_HAVE_NEURO OR PT_HAVE_QMC)
  target_sources(partita_objects PRIVATE io/hdf5_arrays.c io/hdf5_read.c io/hdf5_write.c)
  target_link_libraries(partita_objects PUBLIC PkgConfig::PARTITA_HDF5)
endif()
if(PT_HAVE_NEURO OR PT_HAVE_QMC)
  target_sources(partita_objects PRIVATE io/tree.c io/xml.c io/xml_print.c)
  target_link_libraries(partita_objects PUBLIC PkgConfig::PARTITA_EXPAT)
endif()

if(PARTITA_CG)
  file(GLOB_RECURSE cg_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cg/*.c)
  list(REMOVE_ITEM cg_sources cg/engine/host_kernels.c)
  target_sources(partita_objects PRIVATE ${cg_sources})
  partita_add_per_unit(objects cg cg/engine/host_kernels.c)
endif()

if(PT_HAVE_MD)
  # A new style is a new file, so the folder is the list.
  file(GLOB_RECURSE md_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} md/*.c)
  set(md_per_unit ${md_sources})
  list(FILTER md_per_unit INCLUDE REGEX "_kernels[.]c$")
  # Styles are compiled once more without a unit, for the devices.
  list(FILTER md_sources EXCLUDE REGEX "((fixes|lists)/.*|host)_kernels[.]c$")
  target_sources(partita_objects PRIVATE ${md_sources})
  partita_add_per_unit(objects md ${md_per_unit})
endif()

if(PT_HAVE_NEURO)
  target_sources(partita_objects PRIVATE io/json.c io/table.c)
  file(GLOB_RECURSE neuro_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} neuro/*.c)
  set(neuro_per_unit ${neuro_sources})
  list(FILTER neuro_per_unit INCLUDE REGEX "_kernels[.]c$")
  # The built-in mechanisms are compiled once more without a unit, for the devices.
  list(FILTER neuro_sources EXCLUDE REGEX "host_kernels[.]c$")
  target_sources(partita_objects PRIVATE ${neuro_sources})
  partita_add_per_unit(objects neuro ${neuro_per_unit})

  set(public ${PROJECT_SOURCE_DIR}/include/partita)
  partita_write_toolchain(${CMAKE_CURRENT_BINARY_DIR}/generated/toolchain.h
    ${PROJECT_BINARY_DIR}/include/partita/config.h ${public}/base.h ${public}/maths.h
    ${public}/kernel.h ${CMAKE_CURRENT_SOURCE_DIR}/device/real.h
    ${CMAKE_CURRENT_SOURCE_DIR}/neuro/mechanisms/kernels.h)
  set_source_files_properties(neuro/mechanisms/compiler.c PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
  target_link_libraries(partita_objects PUBLIC ${CMAKE_DL_LIBS})
endif()

if(PT_HAVE_QMC)
  # The kernels are compiled once more without a unit, for the devices.
  file(GLOB_RECURSE qmc_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} qmc/*.c)
  target_sources(partita_objects PRIVATE ${qmc_sources})
  list(FILTER qmc_sources INCLUDE REGEX "_kernels[.]c$")
  partita_add_per_unit(objects qmc ${qmc_sources})
  target_link_libraries(partita_objects PUBLIC PkgConfig::PARTITA_LAPACKE)
  if(PT_HAVE_FFTW)
    target_link_libraries(partita_objects PUBLIC PkgConfig::PARTITA_FFTW)
  endif()
endif()

add_library(partita SHARED ${objects})
add_library(partita::partita ALIAS partita)
set_target_properties(partita PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(partita PUBLIC partita_headers PRIVATE partita_objects)
target_link_options(partita PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/ci/cmake/exports.map")

if(PARTITA_CG)
  # A Fortran module file suits only the compiler that made it, so its user compiles the source.
  add_library(partita_fortran INTERFACE)
  add_library(partita::fortran ALIAS partita_fortran)
  target_link_libraries(partita_fortran INTERFACE partita)
  target_sources(partita_fortran INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/partita/partita_cg.f90>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/partita/partita_cg.f90>)
endif()

if(PT_HAVE_PETSC)
  # It has its own copy of the core and of cg, without files, and so needs no other library.
  list(JOIN objects "$<SEMICOLON>" all)
  set(needed "$<FILTER:${all},INCLUDE,[.]dir/(base|device|comm|cg)/>")
  add_library(partita_petsc MODULE petsc/iterate.c petsc/ksp.c petsc/mirror.c petsc/pc.c
              petsc/register.c "$<FILTER:${needed},EXCLUDE,[.]dir/cg/(formats/|api/solve[.]|run/iterate|run/resume)>")
  target_link_libraries(partita_petsc PRIVATE partita_headers partita_offload PkgConfig::PARTITA_PETSC)
  # Without nodelete, PETSc would unload OpenMP under its waiting threads.
  target_link_options(partita_petsc PRIVATE "LINKER:-z,nodelete"
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/petsc/exports.map")
endif()

# The same objects with their insides showing, for the tests.
add_library(partita_unhidden STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(partita_unhidden PUBLIC partita_objects)
