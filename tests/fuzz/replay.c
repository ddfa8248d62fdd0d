/* fuzz_replay TARGET FILE...: files named good-* must be accepted, and bad-* refused. */
#include <stdio.h>
#include <string.h>

#include "fuzz/targets.h"

int main(int count, char **words) {
  static char bytes[1 << 20];
  int failures = count < 3;
  fuzz_begin(words[1]);
  for (int k = 2; k < count; k++) {
    FILE *file = fopen(words[k], "rb");
    if (!file) return perror(words[k]), 1;
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    const pt_status status = fuzz_one(bytes, size);
    if ((status == PT_OK) == (strncmp(basename(words[k]), "good-", 5) == 0)) continue;
    printf("%s: %s\n", words[k], status == PT_OK ? "accepted" : pt_error_message());
    failures++;
  }
  return failures > 0;
}
