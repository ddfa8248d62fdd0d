#include "qmc/run/estimate.h"

#include <math.h>
#include <stdbool.h>

#include "base/integers.h"

enum { FEWEST_GROUPS = 4, FEWEST_TO_TRIM = 16 };

static qmc_block mean_of(const qmc_block *blocks, int64_t count) {
  qmc_block sum = {0};
  for (const qmc_block *b = blocks; b < blocks + count; b++)
    sum = (qmc_block){sum.energy + b->weight * b->energy, sum.square + b->weight * b->square,
                      sum.weight + b->weight};
  return (qmc_block){sum.energy / sum.weight, sum.square / sum.weight, sum.weight};
}

/* As if that many equal groups of blocks were independent. */
static double error_from_groups(const qmc_block *blocks, int64_t count, int64_t groups) {
  const qmc_block all = mean_of(blocks, count);
  double squares = 0;
  for (int64_t g = 0; g < groups; g++) {
    const int64_t first = pt_share_start(count, g, groups);
    const qmc_block own = mean_of(blocks + first, pt_share_start(count, g + 1, groups) - first);
    const double pull = (own.energy - all.energy) * own.weight / all.weight;
    squares += pull * pull;
  }
  return sqrt(squares * (double)groups / (double)(groups - 1));
}

/* Groups grow until they meet the rule of Lee and others, Phys. Rev. E 83, 066706 (2011). The
 * largest error on the way counts, since the rule favours a size whose error is low by chance. */
static double reblock(const qmc_block *blocks, int64_t count, bool *is_settled) {
  const double plain = error_from_groups(blocks, count, count);
  double error = plain;
  *is_settled = false;
  for (int64_t size = 2; count / size >= FEWEST_GROUPS && !*is_settled; size *= 2) {
    error = fmax(error, error_from_groups(blocks, count, count / size));
    const double growth = error * error / (plain * plain), length = (double)size;
    *is_settled = length * length * length > 2 * (double)count * growth * growth;
  }
  return error;
}

/* White's rule (MSER) proposes a cut within the first half. It is made only if the blocks before it
 * differ from the rest by more than chance would explain. */
static int64_t transient_of(const qmc_block *blocks, int64_t count) {
  double sum = 0, squares = 0, least = INFINITY;
  int64_t cut = 0;
  for (int64_t k = count - 1; k >= 0; k--) {
    const double x = blocks[k].energy - blocks[count - 1].energy, n = (double)(count - k);
    sum += x, squares += x * x;
    const double score = (squares - sum * sum / n) / (n * n);
    if (k <= count / 2 && score <= least) least = score, cut = k;
  }
  if (cut == 0 || count < FEWEST_TO_TRIM) return 0;
  bool is_settled;
  const double chance =
      reblock(blocks + cut, count - cut, &is_settled) * sqrt((double)count / (double)cut);
  const double gap = mean_of(blocks, cut).energy - mean_of(blocks + cut, count - cut).energy;
  return fabs(gap) > 4 * chance ? cut : 0;
}

void pt_qmc_estimate(const qmc_block *blocks, int64_t warmup, pt_qmc_series *series) {
  const bool is_all_warmup = warmup >= series->blocks;
  int64_t first = is_all_warmup ? series->blocks / 2 : warmup;
  first += transient_of(blocks + first, series->blocks - first);
  const int64_t count = series->blocks - first;
  const qmc_block mean = mean_of(blocks + first, count);
  bool is_settled = false;
  series->discarded_blocks = first;
  series->energy = mean.energy;
  series->variance = fmax(0, mean.square - mean.energy * mean.energy);
  series->error = count > 1 ? reblock(blocks + first, count, &is_settled) : 0;
  if (count < FEWEST_GROUPS)
    series->error = fmax(series->error, sqrt(series->variance / (series->walkers * (double)count)));
  const bool is_exact = series->variance <= 1e-14 * mean.square && mean.weight > 1;
  series->is_reliable = is_exact || (is_settled && !is_all_warmup);
}
