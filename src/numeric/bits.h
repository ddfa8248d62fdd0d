/* A double as its bits, and a hash of 64 bits. For host and device. */
#pragma once

#include <stdint.h>

static inline uint64_t pt_bits_of(double value) {
  const union {
    double value;
    uint64_t bits;
  } both = {.value = value};
  return both.bits;
}

static inline double pt_double_of(uint64_t bits) {
  const union {
    uint64_t bits;
    double value;
  } both = {.bits = bits};
  return both.value;
}

/* A one-to-one mix in which every input bit reaches every output bit: SplitMix64's last step. */
static inline uint64_t pt_mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}
