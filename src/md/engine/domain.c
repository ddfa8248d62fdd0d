#include "md/engine/domain.h"

#include <string.h>

#include "base/memory.h"
#include "comm/collective.h"
#include "md/part.h"

enum { BINS = 32, ROUNDS = 3, DEEPEST = 32 };

typedef struct {
  int first, end;
} node;

static int middle_of(node parts) { return (parts.first + parts.end) / 2; }
static bool is_leaf(node parts) { return parts.end - parts.first == 1; }

static node child_of(node parts, bool upper) {
  return upper ? (node){middle_of(parts), parts.end} : (node){parts.first, middle_of(parts)};
}

static node descend(const pt_domain *domain, pt_xyz fractions, int depth) {
  node parts = {0, domain->layout.parts};
  for (; depth > 0 && !is_leaf(parts); depth--) {
    const pt_cut *cut = &domain->cuts[middle_of(parts)];
    parts = child_of(parts, fractions.at[cut->axis] >= cut->at);
  }
  return parts;
}

int pt_owner_of(const pt_domain *domain, pt_xyz fractions) {
  return descend(domain, fractions, DEEPEST).first;
}

pt_brick pt_brick_of(const pt_domain *domain, int part) {
  pt_brick brick = {{{-INFINITY, -INFINITY, -INFINITY}}, {{INFINITY, INFINITY, INFINITY}}};
  for (node parts = {0, domain->layout.parts}; !is_leaf(parts);) {
    const pt_cut *cut = &domain->cuts[middle_of(parts)];
    const bool upper = part >= middle_of(parts);
    if (upper) brick.lo.at[cut->axis] = fmax(brick.lo.at[cut->axis], cut->at);
    else brick.hi.at[cut->axis] = fmin(brick.hi.at[cut->axis], cut->at);
    parts = child_of(parts, upper);
  }
  return brick;
}

int pt_parts_near(const pt_domain *domain, pt_xyz fractions, pt_xyz margin, int *parts) {
  node waiting[DEEPEST + 1];
  int count = 0;
  waiting[0] = (node){0, domain->layout.parts};
  for (int depth = 1; depth > 0;) {
    const node next = waiting[--depth];
    if (is_leaf(next)) {
      parts[count++] = next.first;
      continue;
    }
    const pt_cut *cut = &domain->cuts[middle_of(next)];
    const double beyond = fractions.at[cut->axis] - cut->at;
    if (beyond >= -margin.at[cut->axis]) waiting[depth++] = child_of(next, true);
    if (beyond <= margin.at[cut->axis]) waiting[depth++] = child_of(next, false);
  }
  return count;
}

/* All nodes at one depth are cut together: along the axis on which their atoms reach furthest, at a
 * place that ever finer histograms close in on. */
typedef struct {
  pt_context *ctx;
  pt_domain *domain;
  const pt_frame *frame;
  const pt_xyz *positions;
  int64_t count;
  int depth, nodes;
  node *node;
  int *slot;      /* of a node among these, by its first part */
  double *width;  /* of each node's histogram, which begins at its cut */
  int64_t *words; /* each node's extents, or its histogram */
} level;

/* -1 for an atom whose part is settled. */
static int slot_of(const level *cutting, int64_t atom, pt_xyz *fractions) {
  *fractions =
      pt_fractions_of(cutting->frame, pt_site_of(cutting->frame, cutting->positions[atom]));
  const node parts = descend(cutting->domain, *fractions, cutting->depth);
  return is_leaf(parts) ? -1 : cutting->slot[parts.first];
}

static pt_cut *cut_of(const level *cutting, int slot) {
  return &cutting->domain->cuts[middle_of(cutting->node[slot])];
}

static void choose_axes(const level *cutting) {
  int64_t(*extents)[6] = (int64_t(*)[6])cutting->words;
  for (int k = 0; k < 6 * cutting->nodes; k++) cutting->words[k] = pt_rank_of(-1);
  for (int64_t atom = 0; atom < cutting->count; atom++) {
    pt_xyz fractions;
    const int slot = slot_of(cutting, atom, &fractions);
    for (int k = 0; k < 6 && slot >= 0; k++)
      extents[slot][k] =
          pt_max(extents[slot][k], pt_rank_of(k < 3 ? -fractions.at[k] : fractions.at[k - 3]));
  }
  pt_maxima(cutting->ctx, cutting->words, 6 * cutting->nodes);
  const pt_xyz widths = pt_widths(&cutting->frame->edges);
  for (int slot = 0; slot < cutting->nodes; slot++) {
    double longest = -1;
    /* Among equals z is best: a part's lines of cells along x stay long. */
    for (int k = 2; k >= 0; k--) {
      const double lowest = -pt_value_of_rank(extents[slot][k]);
      const double width = fmax(pt_value_of_rank(extents[slot][k + 3]) - lowest, 1e-9);
      if (width * widths.at[k] <= 1.05 * longest) continue;
      longest = width * widths.at[k];
      *cut_of(cutting, slot) = (pt_cut){k, lowest};
      cutting->width[slot] = width;
    }
  }
}

static void narrow(const level *cutting, int slot, const int64_t *bins, bool last) {
  const int64_t *before = cutting->domain->weight_before;
  const node parts = cutting->node[slot];
  int64_t total = 0, below = 0;
  for (int bin = 0; bin < BINS + 2; bin++) total += bins[bin];
  const double wanted = (double)total * (double)(before[middle_of(parts)] - before[parts.first]) /
                        (double)(before[parts.end] - before[parts.first]);
  int bin = 1;
  for (below = bins[0]; bin < BINS && (double)(below + bins[bin]) < wanted; bin++)
    below += bins[bin];
  cutting->width[slot] /= (double)BINS;
  const bool round_up = last && wanted - (double)below > 0.5 * (double)bins[bin];
  cut_of(cutting, slot)->at += cutting->width[slot] * (bin - 1 + round_up);
}

/* The first and the last bin count what lies outside the histogram. */
static void refine_cuts(const level *cutting, bool last) {
  int64_t(*bins)[BINS + 2] = (int64_t(*)[BINS + 2]) cutting->words;
  memset(bins, 0, (size_t)cutting->nodes * sizeof *bins);
  for (int64_t atom = 0; atom < cutting->count; atom++) {
    pt_xyz fractions;
    const int slot = slot_of(cutting, atom, &fractions);
    if (slot < 0) continue;
    const pt_cut *cut = cut_of(cutting, slot);
    const double bin =
        (fractions.at[cut->axis] - cut->at) / cutting->width[slot] * (double)BINS + 1;
    bins[slot][(int)fmin(fmax(bin, 0), BINS + 1)]++;
  }
  pt_totals(cutting->ctx, cutting->words, cutting->nodes * (BINS + 2));
  for (int slot = 0; slot < cutting->nodes; slot++) narrow(cutting, slot, bins[slot], last);
}

static void list_nodes(level *cutting) {
  const int parts = cutting->domain->layout.parts;
  cutting->nodes = 0;
  for (int part = 0; part < parts;) {
    node around = {0, parts};
    for (int depth = 0; depth < cutting->depth && !is_leaf(around); depth++)
      around = child_of(around, part >= middle_of(around));
    cutting->slot[part] = cutting->nodes;
    if (!is_leaf(around)) cutting->node[cutting->nodes++] = around;
    part = around.end;
  }
}

static pt_status allocate_level(level *cutting, int64_t parts) {
  PT_PASS(PT_NEW(cutting->node, parts));
  PT_PASS(PT_NEW(cutting->slot, parts));
  PT_PASS(PT_NEW(cutting->width, parts));
  return PT_NEW(cutting->words, (parts / 2 + 1) * (BINS + 2));
}

pt_status pt_domain_cut(pt_context *ctx, pt_domain *domain, const pt_frame *frame,
                        const pt_xyz *positions, int64_t count) {
  level cutting = {ctx, domain, frame, positions, count};
  const pt_status status = pt_agree(ctx, allocate_level(&cutting, domain->layout.parts));
  for (; status == PT_OK; cutting.depth++) {
    list_nodes(&cutting);
    if (cutting.nodes == 0) break;
    choose_axes(&cutting);
    for (int round = 1; round <= ROUNDS; round++) refine_cuts(&cutting, round == ROUNDS);
  }
  pt_free(cutting.node);
  pt_free(cutting.slot);
  pt_free(cutting.width);
  pt_free(cutting.words);
  return status;
}

pt_status pt_domain_create(pt_context *ctx, pt_domain *domain, int parts, const int64_t *weights) {
  const pt_layout *layout = &domain->layout;
  PT_PASS(pt_layout_even(ctx, 0, parts, 1, &domain->layout));
  pt_status status = PT_NEW(domain->cuts, layout->parts);
  if (status == PT_OK) status = PT_NEW(domain->weight_before, layout->parts + 1);
  PT_PASS(pt_agree(ctx, status));
  int64_t *before = domain->weight_before;
  for (int k = 0; k < parts; k++) before[layout->first_local + k + 1] = weights[k];
  pt_totals(ctx, before, layout->parts + 1);
  for (int part = 0; part < layout->parts; part++) before[part + 1] += before[part];
  return PT_OK;
}

void pt_domain_destroy(pt_domain *domain) {
  pt_layout_clear(&domain->layout);
  pt_free(domain->cuts);
  pt_free(domain->weight_before);
}
