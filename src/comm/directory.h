/* Looks up values by key, where nobody knows who holds which. Keys are hashed to ranks, which put
 * the questions and the answers together. */
#pragma once

#include "comm/route.h"

/* Starts as PT_DIRECTORY(size of a value), which is a multiple of 8 and at most the limit. */
typedef struct {
  pt_route entries, questions;
} pt_directory;

enum { PT_DIRECTORY_VALUE_LIMIT = 64 };
#define PT_DIRECTORY(value_size)                                                                   \
  ((pt_directory){{.record_size = sizeof(int64_t) + (value_size)},                                 \
                  {.record_size = 3 * sizeof(int64_t)}})

/* Local. Entries with the same key must have the same value. */
void pt_directory_publish(const pt_context *ctx, pt_directory *directory, int64_t key,
                          const void *value);

/* Local. The answer will go to `values[slot]`. */
void pt_directory_ask(const pt_context *ctx, pt_directory *directory, int64_t key, int64_t slot);

/* Collective. First agrees on `status`. Answers the questions, and frees the directory. A key that
 * nobody published leaves its slot as it is. */
pt_status pt_directory_answer(pt_context *ctx, pt_directory *directory, void *values,
                              pt_status status);
