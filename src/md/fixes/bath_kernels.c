/* A Langevin bath on the host, compiled once for each vector unit. */
#include "device/simd.h"
#include "md/fixes/bath.h"
#include "numeric/random.h"

enum { BATCH = 256, TOGETHER = 4 };

/* As pt_noise_of, for several vectors of atoms at once, since a round waits for the one before.
 * Each number is the lower half of a word; the upper holds anything. */
PT_INLINE void draw(const pt_bath *by, const uint64_t *ids, double drawn[3][BATCH], int at) {
  const pt_words none = {0};
  pt_words state[TOGETHER][4];
  uint32_t key[] = {(uint32_t)by->seed, (uint32_t)(by->seed >> 32)};
  PT_UNROLLED
  for (int v = 0; v < TOGETHER; v++) {
    state[v][0] = *(const pt_words *)&ids[at + v * PT_WIDTH], state[v][1] = state[v][0] >> 32;
    state[v][2] = none + by->step, state[v][3] = state[v][2] >> 32;
  }
  for (int round = 0; round < PHILOX4x32_DEFAULT_ROUNDS; round++) {
    PT_UNROLLED
    for (int v = 0; v < TOGETHER; v++) {
      pt_words *s = state[v];
      const pt_words left = pt_wide_product(s[0], PHILOX_M4x32_0),
                     right = pt_wide_product(s[2], PHILOX_M4x32_1);
      s[0] = right >> 32 ^ s[1] ^ key[0], s[1] = right;
      s[2] = left >> 32 ^ s[3] ^ key[1], s[3] = left;
    }
    key[0] += PHILOX_W32_0, key[1] += PHILOX_W32_1;
  }
  PT_UNROLLED
  for (int k = 0; k < 3 * TOGETHER; k++) {
    /* 2^52 + 2^31 plus the half, taken as signed. */
    const pt_vec offset =
        (pt_vec)((state[k / 3][k % 3] & UINT32_MAX) ^ pt_bits_of(0x1p52 + 0x1p31));
    pt_store(&drawn[k % 3][at + k / 3 * PT_WIDTH], (offset - (0x1p52 + 0x1p31) + 0.5) * 0x1p-32);
  }
}

static void run(pt_view atoms, pt_bath by) {
  uint64_t ids[BATCH] = {0};
  double drawn[3][BATCH], masses[BATCH], roots[BATCH];
  for (int64_t first = 0; first < atoms.count; first += BATCH) {
    const int count = (int)pt_min(atoms.count - first, BATCH);
    for (int k = 0; k < count; k++)
      ids[k] = (uint64_t)atoms.identity[first + k].id, masses[k] = pt_mass_of(&atoms, first + k);
    for (int k = 0; k < count; k++) roots[k] = sqrt(masses[k]);
    for (int k = 0; k < count; k += TOGETHER * PT_WIDTH) draw(&by, ids, drawn, k);
    for (int k = 0; k < count; k++) {
      if (!pt_in_group(&atoms, first + k, by.group)) continue;
      const pt_xyz noise = {{drawn[0][k], drawn[1][k], drawn[2][k]}};
      pt_bath_push(&atoms, first + k, &by, masses[k], roots[k], noise);
    }
  }
}

const pt_bath_kernel PT_PER_UNIT(pt_bath_kernel) = {run};
