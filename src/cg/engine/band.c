/* Finds the diagonals that most of a part's rows share, and stores the rows that lie on them. */
#include <stdlib.h>
#include <string.h>

#include "cg/engine/builder.h"
#include "numeric/bits.h"

enum { SAMPLED_ROWS = 512 };

/* A step along a diagonal costs under half of a step in a slice, so it pays from this fill on. */
static const double LEAST_FILL = 0.5;

typedef struct {
  int count;
  pt_cg_diagonal diagonals[PT_CG_MAX_DIAGONALS];
  int arrays;     /* of values: fewer than diagonals, if mirrors share */
  int64_t values; /* in all arrays */
} band;

/* Takes the offsets that a quarter of the sampled rows have; none if they are too many. */
static pt_status choose_offsets(const pt_cg_part_rows *rows, band *chosen) {
  int64_t *offsets = NULL, seen = 0;
  PT_PASS(PT_NEW(offsets, (int64_t)SAMPLED_ROWS * PT_CG_MAX_DIAGONALS));
  for (uint64_t sample = 0; sample < SAMPLED_ROWS; sample++) {
    const int64_t i = (int64_t)(pt_mix(sample) % (uint64_t)rows->count);
    const pt_cg_row row = pt_cg_row_at(rows, i);
    if (row.length > PT_CG_MAX_DIAGONALS) continue;
    for (int32_t k = 0; k < row.length; k++) offsets[seen++] = row.columns[k] - i;
  }
  qsort(offsets, (size_t)seen, sizeof *offsets, pt_compare_int64);
  for (int64_t at = 0, end = 0; at < seen; at = end) {
    end = pt_count_below(offsets, seen, offsets[at] + 1);
    if (4 * (end - at) < SAMPLED_ROWS) continue;
    if (chosen->count == PT_CG_MAX_DIAGONALS) {
      chosen->count = 0;
      break;
    }
    chosen->diagonals[chosen->count++].offset = offsets[at];
  }
  pt_free(offsets);
  return PT_OK;
}

static bool fits(const band *chosen, pt_cg_row row, int64_t i) {
  int32_t matched = 0;
  for (int d = 0; d < chosen->count && matched < row.length; d++)
    matched += row.columns[matched] - i == chosen->diagonals[d].offset;
  return matched == row.length;
}

/* Marks the banded blocks and their rows that fit, and says how many entries those hold. */
static int64_t claim_rows(pt_cg_builder *builder, const band *chosen) {
  const double enough = LEAST_FILL * chosen->count * (double)builder->block_rows;
  int64_t claimed = 0;
  for (int64_t block = 0; block < builder->block_count; block++) {
    const int64_t begin = block * builder->block_rows;
    int64_t nonzeros = 0;
    for (int64_t i = begin; i < begin + builder->block_rows; i++) {
      const pt_cg_row row = pt_cg_row_at(builder->recipe->rows, i);
      builder->in_band[i] = fits(chosen, row, i);
      if (builder->in_band[i]) nonzeros += row.length;
    }
    builder->blocks[block].banded = (double)nonzeros >= enough;
    if (builder->blocks[block].banded) claimed += nonzeros;
    else memset(builder->in_band + begin, 0, (size_t)builder->block_rows * sizeof(bool));
  }
  return claimed;
}

static void release_rows(pt_cg_builder *builder) {
  memset(builder->in_band, 0, (size_t)(builder->block_count * builder->block_rows) * sizeof(bool));
  for (int64_t block = 0; block < builder->block_count; block++)
    builder->blocks[block].banded = false;
}

static int mirror_of(const band *chosen, int d) {
  for (int other = 0; other < chosen->count; other++)
    if (chosen->diagonals[other].offset == -chosen->diagonals[d].offset) return other;
  return -1;
}

/* With `share`, a lower diagonal reads its mirror's array, shifted: a(i, i - k) = a(i - k, i). */
static void lay_out(band *chosen, int64_t rows, bool share) {
  enum { LINE = 8, PAGE = 512, LINES_APART = 5 }; /* in doubles; see allocate_on_host */
  chosen->arrays = 0;
  chosen->values = 0;
  for (int d = chosen->count - 1; d >= 0; d--) {
    pt_cg_diagonal *diagonal = &chosen->diagonals[d];
    const int mirror = share ? mirror_of(chosen, d) : -1;
    if (mirror > d) {
      diagonal->values_at = chosen->diagonals[mirror].values_at + diagonal->offset;
      continue;
    }
    const int64_t lead = mirror >= 0 ? diagonal->offset : 0;
    diagonal->values_at = pt_divide_up(chosen->values + lead, PAGE) * PAGE +
                          chosen->arrays++ * LINES_APART * LINE % PAGE;
    chosen->values = diagonal->values_at + rows;
  }
}

/* Says whether it worked, which it does not if entries that share a place differ. */
static bool fill(const pt_cg_builder *builder, const band *chosen, bool share, double *values) {
  bool is_shared[PT_CG_MAX_DIAGONALS];
  for (int d = 0; d < chosen->count; d++) is_shared[d] = share && mirror_of(chosen, d) > d;

  for (int64_t i = 0; i < builder->block_count * builder->block_rows; i++) {
    if (!builder->in_band[i]) continue;
    const pt_cg_row row = pt_cg_row_at(builder->recipe->rows, i);
    for (int d = 0, k = 0; d < chosen->count; d++) {
      const int64_t column = i + chosen->diagonals[d].offset;
      const bool present = k < row.length && row.columns[k] == column;
      const double value = present ? builder->recipe->scale * row.values[k++] : 0;
      double *place = &values[chosen->diagonals[d].values_at + i];
      if (is_shared[d] && column >= 0 && builder->in_band[column] && *place != value) return false;
      *place = value;
    }
  }
  return true;
}

static pt_status store(pt_cg_builder *builder, band *chosen) {
  pt_buffer *values = pt_cg_next_buffer(builder);
  for (bool share = true;; share = false) {
    lay_out(chosen, builder->block_count * builder->block_rows, share);
    PT_PASS(pt_buffer_begin_fill(values, &builder->recipe->place, chosen->values, sizeof(double)));
    if (fill(builder, chosen, share, values->host)) break;
    pt_buffer_destroy(values);
  }
  pt_cg_matrix *matrix = &builder->storage->matrix;
  matrix->band_values = values->data;
  matrix->diagonal_count = chosen->count;
  PT_CG_KEEP(builder, matrix->diagonals, chosen->diagonals, chosen->count);
  return PT_OK;
}

pt_status pt_cg_build_band(pt_cg_builder *builder) {
  const int64_t rows = builder->recipe->rows->count;
  band chosen = {0};
  if (rows > 0) PT_PASS(choose_offsets(builder->recipe->rows, &chosen));
  if (chosen.count == 0) return PT_OK;

  /* The arrays span the whole part, so a band of a few blocks would waste memory. */
  const int64_t claimed = claim_rows(builder, &chosen);
  if ((double)claimed < 0.5 * LEAST_FILL * chosen.count * (double)rows) {
    release_rows(builder);
    return PT_OK;
  }
  PT_PASS(store(builder, &chosen));

  builder->least_offset = chosen.diagonals[0].offset;
  builder->greatest_offset = chosen.diagonals[chosen.count - 1].offset;
  builder->storage->margin = pt_max(-builder->least_offset, builder->greatest_offset);
  builder->storage->band_nonzeros = claimed;
  for (int64_t block = 0; block < builder->block_count; block++)
    if (builder->blocks[block].banded)
      builder->block_bytes[block] += chosen.arrays * builder->block_rows * (int64_t)sizeof(double);
  return PT_OK;
}
