/* A target for each parser. The fuzzer and the replay of the corpus share them. */
#pragma once

#include <partita/base.h>
#include <stddef.h>

/* Starts MPI, and moves into a new folder with the files that inputs refer to. Exits if there is no
 * such target. */
void fuzz_begin(const char *name);

/* Aborts unless the input is accepted, or refused with a message, and no memory is left over. */
pt_status fuzz_one(const void *bytes, size_t size);
