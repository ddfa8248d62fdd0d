/* libFuzzer's entry points. PARTITA_FUZZ_TARGET names the target. */
#include <stdint.h>
#include <stdlib.h>

#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static int has_begun;
  if (!has_begun++) fuzz_begin(getenv("PARTITA_FUZZ_TARGET"));
  fuzz_one(bytes, size);
  return 0;
}
