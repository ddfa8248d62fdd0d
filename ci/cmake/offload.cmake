# partita::offload carries what a file needs that uses partita/kernel.h, to compile and to link.
add_library(partita_offload INTERFACE)
add_library(partita::offload ALIAS partita_offload)

set(PT_HAVE_OFFLOAD ON)
set(PT_HAVE_HOST_DEVICES OFF)
set(PARTITA_OFFLOAD_NAME ${PARTITA_OFFLOAD})
set(offload_flags "")

if(PARTITA_OFFLOAD STREQUAL "none")
  set(PT_HAVE_OFFLOAD OFF)
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # Otherwise gcc offloads to whatever back ends happen to be installed.
    set(offload_flags -foffload=disable)
  endif()
elseif(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "partita: offload needs clang, since gcc's device code fuses operations "
                      "and so changes results; set CMAKE_C_COMPILER")
else()
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-resource-dir
                  OUTPUT_VARIABLE resource_dir OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(SET llvm_libraries NORMALIZE "${resource_dir}/../..")
  target_link_options(partita_offload INTERFACE "LINKER:-rpath,${llvm_libraries}")

  if(PARTITA_OFFLOAD STREQUAL "host")
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-target-triple
                    OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(offload_flags -fopenmp-targets=${triple})
    set(PT_HAVE_HOST_DEVICES ON)
  elseif(PARTITA_OFFLOAD MATCHES "^(nvidia|amd)$")
    set(arch ${PARTITA_GPU_ARCH})
    if(PARTITA_OFFLOAD STREQUAL "nvidia")
      list(APPEND arch sm_90)
      # Without LTO the runtime's calls are not folded, and threads copy a kernel's structs to memory.
      set(offload_flags -foffload-lto)
      if(PARTITA_CUDA_DIR)
        list(APPEND offload_flags --cuda-path=${PARTITA_CUDA_DIR})
      endif()
      # With CUDA 13's tools, clang 19 links without complaint and then finds no device.
      find_program(PARTITA_PTXAS ptxas HINTS ${PARTITA_CUDA_DIR}/bin /usr/local/cuda/bin
                   NO_CACHE REQUIRED)
      execute_process(COMMAND ${PARTITA_PTXAS} --version OUTPUT_VARIABLE ptxas_version)
      if(ptxas_version MATCHES "release 1[3-9]" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 20)
        message(FATAL_ERROR "partita: ${PARTITA_PTXAS} is too new for this clang; "
                            "set PARTITA_CUDA_DIR to a CUDA 12")
      endif()
    else()
      list(APPEND arch gfx90a)
      find_path(PARTITA_ROCM_BITCODE_DIR ocml.bc REQUIRED
                PATHS /opt/rocm /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} PATH_SUFFIXES amdgcn/bitcode)
      set(offload_flags --rocm-device-lib-path=${PARTITA_ROCM_BITCODE_DIR})
    endif()
    list(GET arch 0 arch)
    list(APPEND offload_flags --offload-arch=${arch})
    string(APPEND PARTITA_OFFLOAD_NAME " ${arch}")
  else()
    message(FATAL_ERROR "partita: PARTITA_OFFLOAD is '${PARTITA_OFFLOAD}'; "
                        "give none, host, nvidia or amd")
  endif()
endif()

separate_arguments(openmp_flags NATIVE_COMMAND "${OpenMP_C_FLAGS}")
set(PARTITA_DEVICE_FLAGS ${openmp_flags} ${offload_flags})
target_compile_definitions(partita_offload INTERFACE PT_OFFLOAD_FLAGS)
target_compile_options(partita_offload INTERFACE ${offload_flags} ${PARTITA_ARITHMETIC_FLAGS}
                       $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_options(partita_offload INTERFACE ${openmp_flags} ${offload_flags}
                    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed -Wno-unused-command-line-argument>)
target_link_libraries(partita_offload INTERFACE OpenMP::OpenMP_C m)
