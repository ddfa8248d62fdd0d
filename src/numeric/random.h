/* Random numbers that depend on a key and a counter alone, and so not on who draws them, or when.
 * For host and device. */
#pragma once

#include <stdint.h>

#define R123_ASSERT(condition) /* devices have no assert */
#define R123_USE_SSE 0
#include <Random123/philox.h>

/* Uniform on (-1/2, 1/2), in steps of 2^-32. */
typedef struct {
  double at[4];
} pt_noise;

static inline pt_noise pt_noise_of(uint64_t seed, uint64_t who, uint64_t when) {
  const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
  const philox4x32_ctr_t counter = {
      {(uint32_t)who, (uint32_t)(who >> 32), (uint32_t)when, (uint32_t)(when >> 32)}};
  const philox4x32_ctr_t bits = philox4x32(counter, key);
  pt_noise noise;
  for (int k = 0; k < 4; k++) noise.at[k] = ((double)(int32_t)bits.v[k] + 0.5) * 0x1p-32;
  return noise;
}
