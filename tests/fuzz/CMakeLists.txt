add_library(fuzz_targets OBJECT targets.c)
target_include_directories(fuzz_targets PUBLIC ..)
target_compile_definitions(fuzz_targets PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC partita_unhidden)

add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)
file(GLOB folders CONFIGURE_DEPENDS corpus/*)
foreach(folder IN LISTS folders)
  get_filename_component(name ${folder} NAME)
  file(GLOB inputs CONFIGURE_DEPENDS ${folder}/*)
  partita_test(fuzz.${name} COMMAND fuzz_replay ${name} ${inputs}
               ENVIRONMENT OMPI_MCA_ess_singleton_isolated=1)
endforeach()

# Other builds only compile it, so that the linters see it.
add_library(fuzzer_entry OBJECT fuzzer.c)
target_include_directories(fuzzer_entry PRIVATE ..)
target_link_libraries(fuzzer_entry PRIVATE partita_headers)
if(PARTITA_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_entry fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
