/* Matsumoto and Nishimura's MT19937, to repeat the draws of NumPy's RandomState. */
#pragma once

#include <stdint.h>

enum { PT_TWISTER_WORDS = 624, PT_TWISTER_LAG = 397 };

typedef struct pt_twister {
  uint32_t words[PT_TWISTER_WORDS];
  int next;
} pt_twister;

static inline void pt_twister_seed(pt_twister *twister, uint32_t seed) {
  twister->next = 0;
  for (uint32_t k = 0; k < PT_TWISTER_WORDS; k++) {
    twister->words[k] = seed;
    seed = 1812433253U * (seed ^ seed >> 30) + k + 1;
  }
}

static inline uint32_t pt_twister_word(pt_twister *twister) {
  uint32_t *words = twister->words;
  const int k = twister->next;
  twister->next = (k + 1) % PT_TWISTER_WORDS;
  const uint32_t joined = (words[k] & 0x80000000U) | (words[twister->next] & 0x7fffffffU);
  uint32_t word = words[k] =
      words[(k + PT_TWISTER_LAG) % PT_TWISTER_WORDS] ^ joined >> 1 ^ (joined & 1 ? 0x9908b0dfU : 0);
  word ^= word >> 11;
  word ^= word << 7 & 0x9d2c5680U;
  word ^= word << 15 & 0xefc60000U;
  return word ^ word >> 18;
}

/* From 0 to below 1, with 53 bits. */
static inline double pt_twister_uniform(pt_twister *twister) {
  const uint32_t high = pt_twister_word(twister) >> 5, low = pt_twister_word(twister) >> 6;
  return (high * 0x1p26 + low) * 0x1p-53;
}
