#include "neuro/hines/schedule.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"

/* A warp of the second ordering gets about this many, enough to keep its lanes busy. */
enum { NODES_PER_WARP = 1536, NONE = -1 };

typedef struct {
  int64_t key; /* the lowest comes first */
  int32_t item;
} entry;

/* Nodes are numbered tree after tree. */
typedef struct {
  pt_schedule *schedule;
  int64_t trees;
  int32_t *tree_start, *parent;
  int32_t *ranked; /* each tree's nodes, the tallest first */
  entry *by_size;  /* the trees, the largest first */
  int32_t placed;
  pt_arena scratch;
} planner;

static bool precedes(entry a, entry b) { return a.key != b.key ? a.key < b.key : a.item < b.item; }

static int compare_entries(const void *a, const void *b) {
  return precedes(*(const entry *)b, *(const entry *)a) -
         precedes(*(const entry *)a, *(const entry *)b);
}

typedef struct {
  entry *entries;
  int64_t count;
} heap;

static void push(heap *h, entry added) {
  int64_t k = h->count++;
  for (; k > 0 && precedes(added, h->entries[(k - 1) / 2]); k = (k - 1) / 2)
    h->entries[k] = h->entries[(k - 1) / 2];
  h->entries[k] = added;
}

static entry pop(heap *h) {
  const entry first = h->entries[0], last = h->entries[--h->count];
  int64_t k = 0;
  for (int64_t child = 1; child < h->count; k = child, child = 2 * k + 1) {
    child += child + 1 < h->count && precedes(h->entries[child + 1], h->entries[child]);
    if (!precedes(h->entries[child], last)) break;
    h->entries[k] = h->entries[child];
  }
  h->entries[k] = last;
  return first;
}

/* Neighbours in this order seldom depend on each other, so a processor can overlap their work. */
static void rank_by_height(pt_shape tree, int32_t start, int32_t *height, int32_t *next,
                           int32_t *ranked) {
  memset(height, 0, (size_t)tree.size * sizeof *height);
  memset(next, 0, (size_t)(tree.size + 1) * sizeof *next);
  for (int32_t k = tree.size - 1; k > 0; k--)
    if (height[tree.parents[k]] <= height[k]) height[tree.parents[k]] = height[k] + 1;
  for (int32_t k = 0; k < tree.size; k++) next[height[0] - height[k] + 1]++;
  for (int32_t level = 0; level < height[0]; level++) next[level + 1] += next[level];
  for (int32_t k = 0; k < tree.size; k++) ranked[next[height[0] - height[k]]++] = start + k;
}

static pt_status survey(planner *p, const pt_shape *trees) {
  const int32_t nodes = p->schedule->nodes;
  int32_t *height, *next;
  PT_PASS(PT_TAKE(&p->scratch, p->tree_start, p->trees + 1));
  PT_PASS(PT_TAKE(&p->scratch, p->by_size, p->trees));
  PT_PASS(PT_TAKE(&p->scratch, p->parent, nodes));
  PT_PASS(PT_TAKE(&p->scratch, p->ranked, nodes));
  PT_PASS(PT_TAKE(&p->scratch, height, nodes));
  PT_PASS(PT_TAKE(&p->scratch, next, nodes + 1));
  for (int32_t t = 0; t < p->trees; t++) {
    const int32_t start = p->tree_start[t];
    p->tree_start[t + 1] = start + trees[t].size;
    p->by_size[t] = (entry){-trees[t].size, t};
    for (int32_t k = 0; k < trees[t].size; k++)
      p->parent[start + k] = start + (k ? trees[t].parents[k] : 0);
    rank_by_height(trees[t], start, height, next, p->ranked + start);
  }
  qsort(p->by_size, (size_t)p->trees, sizeof *p->by_size, compare_entries);
  return PT_OK;
}

static void place(planner *p, int32_t node) {
  p->schedule->position[node] = p->placed;
  p->schedule->parent[p->placed++] = p->schedule->position[p->parent[node]];
}

static void end_cycle(planner *p) { p->schedule->first_node[++p->schedule->cycles] = p->placed; }
static void end_warp(planner *p) {
  p->schedule->first_cycle[++p->schedule->warps] = p->schedule->cycles;
}

static void order_by_cell(planner *p) {
  for (int64_t first = 0; first < p->trees; first += PT_WARP) {
    const entry *lanes = p->by_size + first;
    const int64_t width = pt_min(PT_WARP, p->trees - first);
    for (int32_t k = 0; k < -lanes[0].key; k++) {
      for (int lane = 0; lane < width && k < -lanes[lane].key; lane++)
        place(p, p->ranked[p->tree_start[lanes[lane].item] + k]);
      end_cycle(p);
    }
    end_warp(p);
  }
}

/* A node waits for one other: its parent if it is the first child, else the sibling before it. */
typedef struct {
  int32_t first_child, next_sibling;
  int32_t chain; /* the most cycles that must follow */
} waiting;

static void find_chains(const planner *p, waiting *nodes) {
  for (int32_t k = 0; k < p->schedule->nodes; k++) nodes[k] = (waiting){NONE, NONE};
  for (int32_t k = p->schedule->nodes - 1; k >= 0; k--) {
    const int32_t node = p->ranked[k], parent = p->parent[node];
    waiting *own = &nodes[node];
    if (parent != node) {
      own->next_sibling = nodes[parent].first_child;
      nodes[parent].first_child = node;
    }
    if (own->first_child != NONE) own->chain = nodes[own->first_child].chain + 1;
    if (own->next_sibling != NONE)
      own->chain = (int32_t)pt_max(own->chain, nodes[own->next_sibling].chain + 1);
  }
}

static void make_ready(heap *ready, const waiting *nodes, int32_t node) {
  if (node != NONE) push(ready, (entry){-nodes[node].chain, node});
}

/* Hu's rule, the longest chains first, takes the fewest cycles for such waiting. */
static void fill_cycles(planner *p, const waiting *nodes, heap *ready) {
  while (ready->count > 0) {
    entry lanes[PT_WARP];
    const int64_t width = pt_min(PT_WARP, ready->count);
    for (int lane = 0; lane < width; lane++) {
      const int32_t node = pop(ready).item, parent = p->parent[node];
      lanes[lane] = (entry){parent == node ? INT32_MAX : p->schedule->position[parent], node};
    }
    qsort(lanes, (size_t)width, sizeof *lanes, compare_entries); /* parents side by side */
    for (int lane = 0; lane < width; lane++) {
      place(p, lanes[lane].item);
      make_ready(ready, nodes, nodes[lanes[lane].item].first_child);
      make_ready(ready, nodes, nodes[lanes[lane].item].next_sibling);
    }
    end_cycle(p);
  }
}

static pt_status order_by_warp(planner *p) {
  const int64_t warps = pt_min(p->trees, pt_divide_up(p->schedule->nodes, NODES_PER_WARP));
  waiting *nodes;
  heap queue = {0};
  PT_PASS(PT_TAKE(&p->scratch, nodes, p->schedule->nodes));
  PT_PASS(PT_TAKE(&p->scratch, queue.entries, p->schedule->nodes));
  find_chains(p, nodes);

  /* The largest tree that is left goes to the warp with the fewest nodes. */
  entry *by_warp = p->by_size;
  for (int32_t warp = 0; warp < warps; warp++) push(&queue, (entry){0, warp});
  for (int64_t t = 0; t < p->trees; t++) {
    const entry lightest = pop(&queue);
    push(&queue, (entry){lightest.key - p->by_size[t].key, lightest.item});
    by_warp[t].key = lightest.item;
  }
  qsort(by_warp, (size_t)p->trees, sizeof *by_warp, compare_entries);

  queue.count = 0;
  for (int64_t t = 0; t < p->trees; t++) {
    make_ready(&queue, nodes, p->tree_start[by_warp[t].item]);
    if (t + 1 < p->trees && by_warp[t + 1].key == by_warp[t].key) continue;
    fill_cycles(p, nodes, &queue);
    end_warp(p);
  }
  return PT_OK;
}

pt_status pt_schedule_create(const pt_shape *trees, int64_t count, pt_ordering ordering,
                             pt_schedule *schedule) {
  pt_status status = PT_OK;
  planner p = {schedule, count};
  int64_t nodes = 0;
  for (int64_t t = 0; t < count; t++) nodes += trees[t].size;
  if (nodes >= INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT, "one part would hold %" PRId64 " nodes; use more ranks", nodes);
  *schedule = (pt_schedule){ordering, (int32_t)nodes};
  PT_TRY(PT_TAKE(&schedule->arena, schedule->position, nodes));
  PT_TRY(PT_TAKE(&schedule->arena, schedule->parent, nodes));
  PT_TRY(PT_TAKE(&schedule->arena, schedule->first_cycle, count + 1));
  PT_TRY(PT_TAKE(&schedule->arena, schedule->first_node, nodes + 1));
  PT_TRY(survey(&p, trees));
  if (ordering == PT_ORDERING_CELL) order_by_cell(&p);
  else status = order_by_warp(&p);
done:
  pt_arena_free(&p.scratch);
  return status;
}

void pt_schedule_destroy(pt_schedule *schedule) { pt_arena_free(&schedule->arena); }

static void measure_cycle(const int32_t *parents, int width, pt_ordering_figures *figures) {
  figures->idle_lanes += PT_WARP - width;
  for (int lane = 1; lane < width; lane++) {
    bool collides = false;
    for (int other = 0; other < lane; other++) collides |= parents[other] == parents[lane];
    figures->sibling_collisions += collides;
    figures->scattered_reads += parents[lane] != parents[lane - 1] + 1;
  }
}

void pt_schedule_measure(const pt_schedule *schedule, pt_ordering_figures *figures,
                         int64_t *longest) {
  figures->nodes += schedule->nodes;
  figures->warps += schedule->warps;
  figures->cycles += schedule->cycles;
  for (int32_t warp = 0; warp < schedule->warps; warp++)
    *longest = pt_max(*longest, schedule->first_cycle[warp + 1] - schedule->first_cycle[warp]);
  for (const int32_t *first = schedule->first_node; first < schedule->first_node + schedule->cycles;
       first++)
    measure_cycle(schedule->parent + first[0], first[1] - first[0], figures);
}

pt_status pt_check_ordering(pt_ordering ordering) {
  if ((unsigned)ordering <= PT_ORDERING_WARP) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "there is no ordering %d; give one of PT_ORDERING_*", (int)ordering);
}
