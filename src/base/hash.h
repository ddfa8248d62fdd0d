/* A hash of bytes. It finds accidents, and is no defence against intent. Checkpoints hold such
 * hashes, so it cannot change. */
#pragma once

#include "base/text.h"

/* Starts as {0}. */
typedef struct {
  uint64_t halves[2];
} pt_hash;

static inline void pt_hash_add(pt_hash *hash, pt_span bytes) {
  uint64_t a = hash->halves[0] + 1, b = hash->halves[1] + (uint64_t)pt_span_length(bytes);
  for (const char *c = bytes.begin; c < bytes.end; c++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): bytes of numbers. */
    a = (a ^ (unsigned char)*c) * 0x9e3779b97f4a7c15U;
    b = (b + a) * 0xd6e8feb86659fd93U;
    b ^= b >> 29;
    a += b >> 17;
  }
  *hash = (pt_hash){{a, b}};
}

/* Adds to a hash of one word. */
static inline uint64_t pt_hash_word(uint64_t before, pt_span bytes) {
  pt_hash hash = {{before}};
  pt_hash_add(&hash, bytes);
  return hash.halves[0] ^ hash.halves[1];
}

/* Of an object without padding. */
#define PT_BYTES_OF(object) ((pt_span){(const char *)&(object), (const char *)(&(object) + 1)})
