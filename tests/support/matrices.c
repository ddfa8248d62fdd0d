#include "support/matrices.h"

#include <stdlib.h>

#include "base/memory.h"
#include "numeric/bits.h"

/* Couplings between nodes, as row * nodes + column. */
static void couple(pt_list *pairs, int64_t nodes, int64_t a, int64_t b) {
  const int64_t forward = a * nodes + b, back = b * nodes + a;
  MUST(PT_APPEND(pairs, forward));
  MUST(PT_APPEND(pairs, back));
}

static pt_list make_graph(const matrix_recipe *recipe) {
  const int64_t nodes = recipe->nodes;
  pt_list pairs = {0};
  for (int64_t node = 0; node < nodes; node++) {
    couple(&pairs, nodes, node, node);
    for (const int64_t *offset = recipe->offsets; *offset; offset++)
      if (node + *offset < nodes && random_between(0, 1) < recipe->fill)
        couple(&pairs, nodes, node, node + *offset);
    for (int64_t k = 0; k < recipe->dense; k++) couple(&pairs, nodes, node, nodes / (k + 2));
  }
  for (int64_t k = 0; k < recipe->strays; k++) {
    const int64_t from = random_below(nodes);
    couple(&pairs, nodes, from, random_below(nodes));
  }
  int64_t *sorted = pairs.items, distinct = 0;
  REQUIRE(sorted);
  qsort(sorted, (size_t)pairs.count, sizeof *sorted, pt_compare_int64);
  for (int64_t k = 0; k < pairs.count; k++)
    if (k == 0 || sorted[k] != sorted[k - 1]) sorted[distinct++] = sorted[k];
  pairs.count = distinct;
  return pairs;
}

/* The same for an entry and its mirror. */
static uint64_t key_of(int64_t row, int64_t column) {
  return pt_mix(pt_mix(pt_min(row, column)) + pt_max(row, column));
}

static void fill_row(const matrix_recipe *recipe, int64_t row, int64_t length,
                     const int64_t *columns, double *values) {
  double *diagonal = NULL, weight = 0.1;
  for (int64_t k = 0; k < length; k++) {
    const uint64_t key = key_of(row, columns[k]);
    values[k] = ldexp((double)(key >> 11), -53) - 0.9;
    if (recipe->rounded && columns[k] < row) values[k] = nextafter(values[k], 1);
    if (columns[k] == row) diagonal = &values[k];
    else weight += fabs(values[k]);
  }
  REQUIRE(diagonal);
  *diagonal = weight;
}

pt_csr make_matrix(const matrix_recipe *recipe) {
  const int64_t nodes = recipe->nodes;
  int64_t *first = ARRAY(int64_t, nodes + 1);
  for (int64_t node = 0; node < nodes; node++)
    first[node + 1] = first[node] + (recipe->unknowns ? recipe->unknowns : 1 + random_below(4));
  pt_list graph = make_graph(recipe);
  const int64_t *pairs = graph.items, most = recipe->unknowns ? recipe->unknowns : 4;
  int64_t *row_start = ARRAY(int64_t, first[nodes] + 1), at = 0;
  int64_t *columns = ARRAY(int64_t, graph.count *most *most);
  double *values = ARRAY(double, graph.count *most *most);

  for (int64_t node = 0, row = 0; node < nodes; node++) {
    const int64_t begin = pt_count_below(pairs, graph.count, node * nodes);
    for (; row < first[node + 1]; row++) {
      for (int64_t k = begin; k < graph.count && pairs[k] / nodes == node; k++)
        for (int64_t column = first[pairs[k] % nodes]; column < first[pairs[k] % nodes + 1];
             column++)
          if (column == row || !recipe->thinned || key_of(row, column) % 4) columns[at++] = column;
      row_start[row + 1] = at;
      fill_row(recipe, row, at - row_start[row], columns + row_start[row], values + row_start[row]);
    }
  }
  pt_list_free(&graph);
  return PT_CSR(.rows = first[nodes], .row_start = row_start, .columns = columns, .values = values);
}

pt_csr rows_of_rank(const pt_context *ctx, const pt_csr *whole, int64_t *first) {
  const int64_t holders = pt_max(1, ctx->ranks - 1), next = pt_min(ctx->rank + 1, holders);
  *first = whole->rows * ctx->rank * ctx->rank / (holders * holders);
  const int64_t rows = whole->rows * next * next / (holders * holders) - *first;
  if (rows == 0) return PT_CSR(.rows = 0);
  const int64_t *start = whole->row_start + *first;
  int64_t *row_start = ARRAY(int64_t, rows + 1);
  for (int64_t row = 0; row <= rows; row++) row_start[row] = start[row] - start[0];
  return PT_CSR(.rows = rows, .row_start = row_start, .columns = whole->columns + start[0],
                .values = whole->values + start[0]);
}

void multiply_plainly(const pt_csr *whole, const double *x, double *y) {
  for (int64_t row = 0; row < whole->rows; row++) {
    y[row] = 0;
    for (int64_t k = whole->row_start[row]; k < whole->row_start[row + 1]; k++)
      y[row] = fma(whole->values[k], x[whole->columns[k]], y[row]);
  }
}

double *random_vector(int64_t count) {
  double *vector = ARRAY(double, count);
  for (int64_t k = 0; k < count; k++) vector[k] = random_between(-1, 1);
  return vector;
}
