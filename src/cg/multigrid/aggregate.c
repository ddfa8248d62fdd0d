/* Aggregates of nodes. Their roots are a maximal set in which no two are within two strong links.
 * Priorities hashed from the ids make that set unique. A root's neighbours join it, and then each
 * node that is left joins the neighbour to which it is most strongly linked. */
#include "cg/multigrid/setup.h"
#include "comm/collective.h"
#include "numeric/bits.h"

/* A link is strong from this share of the strongest at one of its ends. */
static const double STRONG = 0.12;
/* A node stands alone if its links add up to less than this share of its diagonal. */
static const double DOMINATED = 0.2;

/* So does a hub with this many times the usual links, which would put all nodes within two. */
enum { HUB = 30, LEAST_HUB_LINKS = 200 };

/* Keys of nodes. One that is undecided has its priority, from 1 to 2. */
static const double OUT = 0, ROOT = 4;

static const double NONE = -1; /* the label of a node in no aggregate */

typedef struct {
  pt_cg_sparse matrix; /* a row for each node */
  double scale;
  pt_cg_numbering places;
  pt_layout ranks;
  pt_halo *halo;
  int32_t *degrees;
  int32_t *neighbours; /* over strong links, from where the node's row starts */
  float *strengths;
  double *first, *second; /* two numbers for each place, used in turn for several things */
  int32_t *lists[2];      /* of nodes with work left */
} graph;

static void share(const graph *g, double *values) {
  double *own = values + g->places.lower;
  pt_halo_run(g->halo, &own, &(pt_halo_tasks){0});
}

static inline double strength_of(const graph *g, int64_t place, int32_t other, double value) {
  return other == place ? 0 : fabs(g->scale * value) * (g->first[place] * g->first[other]);
}

/* Leaves 1 over the diagonal's root in `first`, or 0 for a node that stands alone, and the strength
 * of the strongest link in `second`. */
static void measure_links(const graph *g) {
  const pt_cg_rank_rows *rows = &g->matrix.own;
  const int64_t lower = g->places.lower;
  const int64_t usual = pt_total(g->matrix.ctx, rows->start[rows->count]) / g->ranks.total;
#pragma omp parallel for num_threads(g->matrix.ctx->threads)
  for (int64_t i = 0; i < rows->count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(rows, i);
    if (row.length > pt_max(HUB * usual, LEAST_HUB_LINKS)) continue;
    const double diagonal = fabs(g->scale * pt_cg_entry_in(row, g->places.begin + i));
    double sum = 0;
    for (int64_t k = 0; k < row.length; k++) sum += fabs(g->scale * row.values[k]);
    if (diagonal > 0 && sum > (1 + DOMINATED) * diagonal) g->first[lower + i] = 1 / sqrt(diagonal);
  }
  share(g, g->first);
#pragma omp parallel for num_threads(g->matrix.ctx->threads)
  for (int64_t i = 0; i < rows->count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(rows, i);
    double strongest = 0;
    for (int64_t k = 0; k < row.length; k++) {
      const double s =
          strength_of(g, lower + i, pt_cg_place_of(&g->places, row.columns[k]), row.values[k]);
      strongest = s > strongest ? s : strongest;
    }
    g->second[lower + i] = strongest;
  }
  share(g, g->second);
}

static void keep_strong_links(const graph *g, bool *is_weak) {
  const pt_cg_rank_rows *rows = &g->matrix.own;
#pragma omp parallel for num_threads(g->matrix.ctx->threads)
  for (int64_t i = 0; i < rows->count; i++) {
    const pt_cg_global_row row = pt_cg_global_row_at(rows, i);
    const int64_t place = g->places.lower + i, start = rows->start[i];
    int32_t degree = 0;
    for (int64_t k = 0; k < row.length; k++) {
      const int32_t other = pt_cg_place_of(&g->places, row.columns[k]);
      const double s = strength_of(g, place, other, row.values[k]);
      const double least =
          STRONG * (g->second[place] < g->second[other] ? g->second[place] : g->second[other]);
      g->neighbours[start + degree] = other, g->strengths[start + degree] = (float)s;
      degree += (s > 0) & (s >= least);
      if (is_weak) is_weak[start + k] = (s > 0) & (s < least);
    }
    g->degrees[i] = degree;
  }
}

static inline double greatest_around(const graph *g, const double *values, int64_t i) {
  const int32_t *neighbours = g->neighbours + g->matrix.own.start[i];
  double greatest = values[g->places.lower + i];
  for (int32_t k = 0; k < g->degrees[i]; k++)
    greatest = values[neighbours[k]] > greatest ? values[neighbours[k]] : greatest;
  return greatest;
}

static int64_t keep_undecided(int32_t *list, int64_t count, const double *own_keys) {
  int64_t kept = 0;
  for (int64_t k = 0; k < count; k++) {
    list[kept] = list[k];
    kept += (own_keys[list[k]] != OUT) & (own_keys[list[k]] != ROOT);
  }
  return kept;
}

/* Leaves the keys in `first`. */
static void find_roots(const graph *g) {
  const int64_t lower = g->places.lower;
  double *keys = g->first, *near = g->second;
  int32_t *watching = g->lists[0], *undecided = g->lists[1];
  int64_t watchers = g->places.owned;
  for (int32_t i = 0; i < watchers; i++) {
    const double priority =
        1 + 0x1p-52 * (double)(pt_mix((uint64_t)(g->places.begin + i) + 1) >> 12);
    keys[lower + i] = keys[lower + i] > 0 ? priority : OUT;
    watching[i] = undecided[i] = i;
  }
  int64_t left = keep_undecided(undecided, watchers, keys + lower);
  while (pt_any(g->matrix.ctx, left > 0)) {
    share(g, keys);
#pragma omp parallel for num_threads(g->matrix.ctx->threads)
    for (int64_t k = 0; k < watchers; k++)
      near[lower + watching[k]] = greatest_around(g, keys, watching[k]);
    share(g, near);
#pragma omp parallel for num_threads(g->matrix.ctx->threads)
    for (int64_t k = 0; k < left; k++) {
      double *key = &keys[lower + undecided[k]];
      const double far = greatest_around(g, near, undecided[k]);
      *key = far == ROOT ? OUT : far == *key ? ROOT : *key;
    }
    watchers = keep_undecided(watching, watchers, near + lower);
    left = keep_undecided(undecided, left, keys + lower);
  }
}

/* A node's own label, or else that of the labelled neighbour with the strongest link. */
static inline double label_for(const graph *g, const double *labels, int64_t i) {
  const int64_t start = g->matrix.own.start[i];
  double label = labels[g->places.lower + i];
  if (label != NONE) return label;
  float strongest = -1;
  for (int64_t k = start; k < start + g->degrees[i]; k++) {
    const bool is_better = (labels[g->neighbours[k]] != NONE) & (g->strengths[k] > strongest);
    label = is_better ? labels[g->neighbours[k]] : label;
    strongest = is_better ? g->strengths[k] : strongest;
  }
  return label;
}

static void gather_around_roots(const graph *g, pt_cg_aggregates *aggregates) {
  pt_context *ctx = g->matrix.ctx;
  const int64_t nodes = g->places.owned, lower = g->places.lower;
  int64_t roots = 0;
  for (int64_t i = 0; i < nodes; i++) roots += g->first[lower + i] == ROOT;
  aggregates->total = pt_total(ctx, roots);
  for (int64_t i = 0, next = pt_total_before(ctx, roots); i < nodes; i++)
    g->first[lower + i] = g->first[lower + i] == ROOT ? (double)next++ : NONE;
  share(g, g->first);
#pragma omp parallel for num_threads(ctx->threads)
  for (int64_t i = 0; i < nodes; i++) g->second[lower + i] = label_for(g, g->first, i);
  share(g, g->second);
#pragma omp parallel for num_threads(ctx->threads)
  for (int64_t i = 0; i < nodes; i++) aggregates->of_node[i] = (int64_t)label_for(g, g->second, i);
}

static pt_status allocate(graph *g, bool marks_weak, pt_cg_aggregates *aggregates) {
  const pt_cg_rank_rows *rows = &g->matrix.own;
  const int64_t entries = rows->start[rows->count];
  PT_PASS(pt_cg_number_columns(&g->matrix, &g->places));
  PT_PASS(PT_NEW(g->degrees, rows->count));
  PT_PASS(PT_NEW(g->neighbours, entries));
  PT_PASS(PT_NEW(g->strengths, entries));
  PT_PASS(PT_NEW(g->first, pt_cg_place_count(&g->places)));
  PT_PASS(PT_NEW(g->second, pt_cg_place_count(&g->places)));
  for (int k = 0; k < 2; k++) PT_PASS(PT_NEW(g->lists[k], rows->count));
  if (marks_weak) PT_PASS(PT_NEW(aggregates->is_weak, entries));
  return PT_NEW(aggregates->of_node, rows->count);
}

static void free_graph(graph *g) {
  void *const arrays[] = {g->places.ghosts.ids, g->degrees, g->neighbours,
                          g->strengths,         g->first,   g->second,
                          g->lists[0],          g->lists[1]};
  for (size_t k = 0; k < PT_COUNT_OF(arrays); k++) pt_free(arrays[k]);
  pt_halo_destroy(g->halo);
  pt_layout_clear(&g->ranks);
}

pt_status pt_cg_aggregate(const pt_cg_fine *fine, pt_cg_aggregates *aggregates) {
  pt_context *ctx = fine->matrix.ctx;
  graph g = {fine->matrix, fine->scale};
  pt_cg_csr condensed = {0};
  pt_status status;
  PT_TRY(pt_layout_from_counts(ctx, fine->matrix.own.count / fine->block_size, &g.ranks));
  if (fine->block_size > 1) {
    PT_TRY(pt_cg_condense(fine, &condensed));
    g.matrix = (pt_cg_sparse){ctx, &g.ranks, &g.ranks, pt_cg_rank_rows_of(&condensed.view)};
    g.scale = 1;
  }
  PT_TRY(pt_agree(ctx, allocate(&g, fine->block_size == 1 && !fine->null_count, aggregates)));
  PT_TRY(pt_halo_create_on_host(ctx, &g.ranks, &g.places.ghosts, &g.halo));
  measure_links(&g);
  keep_strong_links(&g, aggregates->is_weak);
  find_roots(&g);
  gather_around_roots(&g, aggregates);
done:
  free_graph(&g);
  pt_cg_csr_free(&condensed);
  return status;
}
