find_package(MPI 3.0 REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)

# Sets `variable` to whether an optional dependency was found, and says what is lost without it.
function(partita_feature variable found dependency feature)
  if(found)
    set(${variable} ON PARENT_SCOPE)
  else()
    set(${variable} OFF PARENT_SCOPE)
    message(STATUS "partita: ${dependency} was not found; switched off: ${feature}")
  endif()
endfunction()

find_package(ZLIB 1.2.9 QUIET)
partita_feature(PT_HAVE_GZIP "${ZLIB_FOUND}" zlib "gzipped input")

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(PARTITA_JANSSON QUIET IMPORTED_TARGET jansson>=2.13)
  pkg_check_modules(PARTITA_PETSC QUIET IMPORTED_TARGET PETSc>=3.18)
endif()
partita_feature(PT_HAVE_JSON "${PARTITA_JANSSON_FOUND}" Jansson "the JSON summary")
partita_feature(PT_HAVE_PETSC "${PARTITA_PETSC_FOUND}" PETSc "the benchmark's peer")

set(PT_HAVE_CG ${PARTITA_CG})

set(PT_HAVE_MD OFF)
if(PARTITA_MD)
  find_path(PARTITA_RANDOM123_DIR Random123/philox.h)
  partita_feature(PT_HAVE_MD "${PARTITA_RANDOM123_DIR}" Random123 "molecular dynamics")
endif()
