find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
partita_feature(have_python "${Python3_FOUND}" Python "the tests of the command")

# Open MPI as root, on more ranks than cores, and through shared memory alone.
set(test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_plm=isolated
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_odls_base_sigkill_timeout=0
  OMP_WAIT_POLICY=passive
  # Open MPI leaks. The harness counts the library's own allocations.
  ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} PYTHONDONTWRITEBYTECODE=1
  PARTITA_BUILD_DIR=${PROJECT_BINARY_DIR} PARTITA_REFERENCE_DIR=${PARTITA_REFERENCE_DIR}
  PARTITA_ALLEN_MECHANISMS_DIR=${PARTITA_ALLEN_MECHANISMS_DIR}
  PARTITA_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache PARTITA_MPIEXEC=${MPIEXEC_EXECUTABLE})
set(mpiexec ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})

# partita_test(NAME COMMAND ... [ENVIRONMENT ...] [PROPERTIES ...])
function(partita_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT;PROPERTIES")
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
                       ENVIRONMENT "${test_environment};${test_ENVIRONMENT}" ${test_PROPERTIES})
endfunction()

# Runs a file's C tests on a layout "RANKS,THREADS,DEVICES".
function(partita_group group layout)
  cmake_parse_arguments(PARSE_ARGV 2 group "" "AS" "ENVIRONMENT")
  string(REPLACE "," ";" counts ${layout})
  list(POP_FRONT counts ranks threads devices)
  partita_test(${group}${group_AS}.r${ranks}t${threads}d${devices}
               COMMAND ${mpiexec} ${ranks} $<TARGET_FILE:partita_tests> ${group} ${threads} ${devices}
               ENVIRONMENT ${group_ENVIRONMENT})
endfunction()

# Runs a Python file's tests, or those of one class in it.
function(partita_script name file)
  cmake_parse_arguments(PARSE_ARGV 2 script "" "CLASS" "ENVIRONMENT;PROPERTIES")
  if(have_python AND PT_HAVE_JSON AND PT_HAVE_GZIP)
    partita_test(${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${script_CLASS}
                 ENVIRONMENT ${script_ENVIRONMENT} PROPERTIES ${script_PROPERTIES})
  endif()
endfunction()

add_executable(partita_tests support/harness.c unit/base.c unit/exact.c unit/maths.c unit/number.c
               parallel/core.c parallel/core_files.c)
target_include_directories(partita_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(partita_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(partita_tests PRIVATE partita_unhidden)
set(parallel_groups core)
if(PARTITA_CG)
  target_sources(partita_tests PRIVATE support/matrices.c parallel/cg_api.c parallel/cg_devices.c
                 parallel/cg_kernels.c)
  list(APPEND parallel_groups cg_api cg_kernels)
endif()
if(PT_HAVE_MD)
  target_sources(partita_tests PRIVATE unit/random.c parallel/md_api.c parallel/md_forces.c
                 parallel/md_half_list.c parallel/md_neighbors.c support/scenes.c)
  list(APPEND parallel_groups md_api md_forces md_neighbors)
endif()

if(PT_HAVE_NEURO)
  target_sources(partita_tests PRIVATE parallel/neuro_api.c parallel/neuro_forest.c)
  list(APPEND parallel_groups neuro_api neuro_forest)
endif()

# A GPU build asks for one card, which its ranks share.
set(device_layouts "")
if(PT_HAVE_HOST_DEVICES)
  set(device_layouts 1,1,4 2,1,2 3,1,1)
elseif(PT_HAVE_OFFLOAD)
  set(device_layouts 2,1,1 3,1,1)
endif()

foreach(group IN ITEMS base exact maths number)
  partita_group(${group} 1,1,0)
endforeach()
foreach(layout IN ITEMS 1,1,0 3,1,0)
  partita_group(core_files ${layout})
endforeach()
foreach(group IN LISTS parallel_groups)
  foreach(layout IN ITEMS 1,1,0 1,3,0 2,2,0 3,1,0 5,1,0 LISTS device_layouts)
    partita_group(${group} ${layout})
  endforeach()
  # OpenMP may grant fewer threads than there are parts.
  partita_group(${group} 2,3,0 AS .one_thread ENVIRONMENT OMP_THREAD_LIMIT=1)
  if(PT_HAVE_HOST_DEVICES)
    partita_group(${group} 1,1,2 AS .one_thread ENVIRONMENT OMP_THREAD_LIMIT=1)
  endif()
  # Three teams of four threads, for barriers and atomics. neuro_api has barriers for minutes.
  if(PT_HAVE_HOST_DEVICES AND NOT group STREQUAL neuro_api)
    partita_group(${group} 1,1,1 AS .wide_teams ENVIRONMENT
                  KMP_TEAMS_THREAD_LIMIT=64 OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=4 OMP_NUM_THREADS=12)
  endif()
endforeach()
partita_script(library unit/library.py)
if(PT_HAVE_OFFLOAD)
  partita_test(gpu_check COMMAND ${PROJECT_SOURCE_DIR}/ci/gpu-check --quick ${PROJECT_BINARY_DIR})
endif()

if(PT_HAVE_HOST_DEVICES)
  add_executable(stray_access unit/stray_access.c)
  target_link_libraries(stray_access PRIVATE partita_unhidden)
  function(partita_guard_test mistake expected)
    partita_test(guard.${mistake} COMMAND stray_access ${mistake} ENVIRONMENT PARTITA_GUARD=1
                 PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
  endfunction()
  partita_guard_test(none "the last value is 1")
  partita_guard_test(host_in_kernel "a kernel touched host memory")
  partita_guard_test(device_on_host "host code touched device memory")
  partita_guard_test(other_device "another device's memory")
  partita_group(core 2,1,2 AS .guarded ENVIRONMENT PARTITA_GUARD=1)

  add_library(unflagged_kernel OBJECT EXCLUDE_FROM_ALL unit/unflagged_kernel.c)
  target_link_libraries(unflagged_kernel PRIVATE partita_headers)
  partita_test(unflagged_kernel
               COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target unflagged_kernel
               PROPERTIES PASS_REGULAR_EXPRESSION "flags of partita::offload")
endif()

if(PARTITA_CG)
  foreach(layout IN LISTS device_layouts)
    partita_group(cg_devices ${layout})
  endforeach()
  foreach(ranks IN ITEMS 1 3)
    partita_test(cg_example.r${ranks} COMMAND ${mpiexec} ${ranks} $<TARGET_FILE:example_cg>)
    partita_script(cg_expected.r${ranks} reference/cg_expected.py ENVIRONMENT PARTITA_RANKS=${ranks})
  endforeach()
  foreach(ranks IN ITEMS 1 2 5)
    # The readers and the command do not depend on devices.
    if(ranks EQUAL 1 OR NOT PT_HAVE_OFFLOAD)
      partita_script(cg_files.r${ranks} parallel/cg_files.py ENVIRONMENT PARTITA_RANKS=${ranks})
    endif()
  endforeach()
  partita_script(cg_numerics.r2 parallel/cg_numerics.py ENVIRONMENT PARTITA_RANKS=2)
  partita_script(command.r2 parallel/command.py ENVIRONMENT PARTITA_RANKS=2)
  partita_script(cg_same_bits.host invariance/cg_same_bits.py CLASS OnTheHost)
  partita_script(cg_scaling reference/cg_scaling.py PROPERTIES LABELS long TIMEOUT 1200)
  partita_script(cg_in_parent_project invariance/parent_project.py PROPERTIES LABELS long)
  if(PT_HAVE_HOST_DEVICES)
    partita_group(cg_kernels 2,1,2 AS .guarded ENVIRONMENT PARTITA_GUARD=1)
    partita_script(cg_same_bits.devices invariance/cg_same_bits.py CLASS OnDevices)
  endif()
  if(PT_HAVE_PETSC AND NOT PT_HAVE_OFFLOAD AND NOT PARTITA_SANITIZE)
    partita_script(cg_petsc reference/cg_petsc.py)
  endif()
endif()

if(PT_HAVE_MD)
  partita_group(random 1,1,0)
  partita_group(md_half_list 1,1,0)
  partita_script(md_expected reference/md_expected.py)
  foreach(ranks IN ITEMS 1 3)
    partita_script(md_script.r${ranks} parallel/md_script.py ENVIRONMENT PARTITA_RANKS=${ranks})
  endforeach()
  if(NOT PT_HAVE_OFFLOAD)
    partita_script(md_own_examples reference/md_own_examples.py)
    partita_script(md_commands reference/md_commands.py)
    partita_script(md_files reference/md_files.py)
    foreach(class IN ITEMS Exact Minimised Statistical)
      partita_script(md_examples.${class} reference/md_examples.py CLASS ${class})
    endforeach()
    partita_script(md_examples.FullLength reference/md_examples.py CLASS FullLength
                   PROPERTIES LABELS long TIMEOUT 2400)
    partita_script(md_scaling reference/md_scaling.py PROPERTIES LABELS long TIMEOUT 1200)
    foreach(class IN ITEMS BenchmarksOnTheHost SmallOnTheHost TrafficOverMpi)
      partita_script(md_same_bits.${class} invariance/md_same_bits.py CLASS ${class})
    endforeach()
  endif()
  if(PT_HAVE_HOST_DEVICES)
    foreach(class IN ITEMS BenchmarksOnDevices SmallOnDevices TrafficOfDevices)
      partita_script(md_same_bits.${class} invariance/md_same_bits.py CLASS ${class})
    endforeach()
  endif()
endif()

if(PT_HAVE_NEURO)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/scratch)
  foreach(ranks IN ITEMS 1 3)
    partita_test(neuro_example.r${ranks} COMMAND ${mpiexec} ${ranks} $<TARGET_FILE:example_neuro>
                 PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/scratch)
  endforeach()

  # The other tests need h5py, and some need NEURON or libsonata. ci/python-tools has all three.
  set(PARTITA_NEURO_PYTHON "" CACHE FILEPATH "The Python for neuro's tests; default: one with h5py")
  set(have_h5py OFF)
  foreach(python IN ITEMS ${PARTITA_NEURO_PYTHON} ${PROJECT_SOURCE_DIR}/build/python-tools/bin/python
                          ${Python3_EXECUTABLE} /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import h5py" RESULT_VARIABLE failed ERROR_QUIET)
    if(failed EQUAL 0)
      set(Python3_EXECUTABLE ${python})
      set(have_h5py ON)
      break()
    endif()
  endforeach()
  partita_feature(have_python "${have_h5py}" h5py "the tests of partita neuro")

  # Each build has its own compiler for .mod files.
  partita_script(neuro_nmodl.Cache reference/neuro_nmodl.py CLASS Cache)
  if(NOT PT_HAVE_OFFLOAD)
    foreach(ranks IN ITEMS 1 3)
      foreach(name IN ITEMS neuro_input neuro_output)
        partita_script(${name}.r${ranks} parallel/${name}.py ENVIRONMENT PARTITA_RANKS=${ranks})
      endforeach()
    endforeach()
    foreach(class IN ITEMS AgainstNeuron ClosedForms OnTheHost Refusals)
      partita_script(neuro_nmodl.${class} reference/neuro_nmodl.py CLASS ${class})
    endforeach()
    partita_script(neuro_forms.r2 parallel/neuro_forms.py ENVIRONMENT PARTITA_RANKS=2)
    foreach(class IN ITEMS SingleCells Rings Allen)
      partita_script(neuro_expected.${class} reference/neuro_expected.py CLASS ${class})
    endforeach()
    foreach(class IN ITEMS Trees Circuits Rounding)
      partita_script(neuro_live.${class} reference/neuro_live.py CLASS ${class})
    endforeach()
    foreach(class IN ITEMS RingsOnTheHost SmallOnTheHost TrafficOverMpi)
      partita_script(neuro_same_bits.${class} invariance/neuro_same_bits.py CLASS ${class})
    endforeach()
    set(long PROPERTIES LABELS long TIMEOUT 1200)
    partita_script(neuro_expected.AllenLargest reference/neuro_expected.py CLASS AllenLargest ${long})
    partita_script(neuro_live.ManyTrees reference/neuro_live.py CLASS ManyTrees ${long})
    partita_script(neuro_same_bits.WholeRings invariance/neuro_same_bits.py CLASS WholeRings ${long})
    partita_script(neuro_scaling reference/neuro_scaling.py ${long})
  endif()
  if(PT_HAVE_HOST_DEVICES)
    partita_script(neuro_nmodl.OnDevices reference/neuro_nmodl.py CLASS OnDevices
                   ENVIRONMENT OMP_TEAMS_THREAD_LIMIT=1)
    foreach(class IN ITEMS RingsOnDevices SmallOnDevices TrafficOfDevices)
      partita_script(neuro_same_bits.${class} invariance/neuro_same_bits.py CLASS ${class})
    endforeach()
  endif()
endif()
