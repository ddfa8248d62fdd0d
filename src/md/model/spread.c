#include "md/model/spread.h"

#include <stdlib.h>
#include <string.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "comm/directory.h"

enum { KEYS = PT_COLUMNS - 1 };

static pt_status post_leavers(const pt_context *ctx, pt_atoms *atoms, pt_route *route,
                              pt_rank_chooser *choose, const void *argument) {
  pt_status status;
  int32_t *staying = NULL;
  char *record = NULL;
  pt_buffer scratch = {0};
  int64_t stayers = 0;
  PT_TRY(PT_NEW(staying, atoms->count));
  PT_TRY(PT_NEW(record, (int64_t)route->record_size));
  for (int32_t k = 0; k < atoms->count; k++) {
    const int rank = choose(argument, atoms, k);
    if (rank == ctx->rank) staying[stayers++] = k;
    if (rank == ctx->rank || rank < 0) continue;
    pt_atoms_pack(atoms, &k, 1, record);
    pt_route_add(route, rank, record);
  }
  if (stayers < atoms->count) status = pt_atoms_select(atoms, staying, stayers, &scratch);
done:
  pt_buffer_destroy(&scratch);
  pt_free(record);
  pt_free(staying);
  return status;
}

pt_status pt_atoms_send(pt_context *ctx, pt_atoms *atoms, pt_rank_chooser *choose,
                        const void *argument) {
  pt_status status;
  pt_route route = {.record_size = (size_t)pt_record_words(atoms) * sizeof(uint64_t)};
  PT_TRY(pt_route_exchange(ctx, &route, post_leavers(ctx, atoms, &route, choose, argument)));
  PT_TRY(pt_agree(ctx, pt_atoms_reserve(atoms, atoms->count + route.received.count)));
  pt_atoms_unpack(atoms, NULL, route.received.count, route.received.items);
done:
  pt_route_clear(&route);
  return status;
}

static int64_t id_of(const pt_atoms *atoms, int64_t atom) {
  return ((const pt_identity *)atoms->columns[PT_IDENTITY].data)[atom].id;
}

typedef struct {
  double key;
  int64_t id;
  int32_t atom;
} sortable;

static int compare_sortables(const void *a, const void *b) {
  const sortable *x = a, *y = b;
  return x->key != y->key ? (x->key > y->key) - (x->key < y->key)
                          : pt_compare_int64(&x->id, &y->id);
}

/* By the column of keys if there is one, and by id. */
static pt_status order_here(pt_atoms *atoms) {
  pt_status status;
  sortable *items = NULL;
  int32_t *order = NULL;
  pt_buffer scratch = {0};
  const double *keys = pt_row(atoms, KEYS, 0);
  PT_TRY(PT_NEW(items, atoms->count));
  PT_TRY(PT_NEW(order, atoms->count));
  bool ordered = true;
  for (int32_t k = 0; k < atoms->count; k++) {
    items[k] = (sortable){keys ? keys[k] : 0, id_of(atoms, k), k};
    if (k > 0 && compare_sortables(&items[k - 1], &items[k]) > 0) ordered = false;
  }
  if (ordered) goto done;
  qsort(items, (size_t)atoms->count, sizeof *items, compare_sortables);
  for (int64_t k = 0; k < atoms->count; k++) order[k] = items[k].atom;
  status = pt_atoms_select(atoms, order, atoms->count, &scratch);
done:
  pt_buffer_destroy(&scratch);
  pt_free(order);
  pt_free(items);
  return status;
}

typedef struct {
  double lowest, highest;
  int ranks;
} key_range;

static int rank_of_key(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const key_range *range = argument;
  const double key = ((const double *)atoms->columns[KEYS].data)[atom];
  const double share = (key - range->lowest) / (range->highest - range->lowest);
  return share > 0 ? (int)fmin(share * range->ranks, range->ranks - 1) : 0;
}

pt_status pt_atoms_sort(pt_context *ctx, pt_atoms *atoms, pt_key_source *key,
                        const void *argument) {
  pt_status status;
  PT_TRY(pt_agree(ctx, pt_atoms_set_width(atoms, KEYS, 1)));
  double *keys = atoms->columns[KEYS].data, lowest = INFINITY, highest = -INFINITY;
  for (int64_t k = 0; k < atoms->count; k++) {
    keys[k] = key ? key(argument, atoms, k) : (double)id_of(atoms, k);
    lowest = fmin(lowest, keys[k]);
    highest = fmax(highest, keys[k]);
  }
  lowest = -pt_largest(ctx, -lowest);
  const key_range range = {lowest, pt_largest(ctx, highest), ctx->ranks};
  PT_TRY(pt_atoms_send(ctx, atoms, rank_of_key, &range));
  status = pt_agree(ctx, order_here(atoms));
done:
  pt_atoms_set_width(atoms, KEYS, 0);
  return status;
}

static double sequence_of(const void *unused, const pt_atoms *atoms, int64_t atom) {
  (void)unused;
  return (double)*(const int64_t *)pt_row(atoms, PT_SEQUENCE, atom);
}

pt_status pt_atoms_sort_by_sequence(pt_context *ctx, pt_atoms *atoms) {
  return pt_atoms_sort(ctx, atoms, sequence_of, NULL);
}

static int home_of_atom(const void *ctx, const pt_atoms *atoms, int64_t atom) {
  return pt_home_of(ctx, id_of(atoms, atom));
}

pt_status pt_atoms_go_home(pt_context *ctx, pt_atoms *atoms) {
  PT_PASS(pt_atoms_send(ctx, atoms, home_of_atom, ctx));
  return pt_agree(ctx, order_here(atoms));
}

int64_t pt_atoms_find(const pt_atoms *atoms, int64_t id) {
  if (atoms->count == 0) return -1;
  const pt_identity *all = atoms->columns[PT_IDENTITY].data;
  const pt_identity *found = bsearch(&id, all, (size_t)atoms->count, sizeof *all, pt_compare_int64);
  return found ? found - all : -1;
}

static void close_up(int64_t *row, int width, int words) {
  int kept = 0;
  for (int at = 0; at < width; at += words) {
    bool is_whole = true;
    for (int k = 0; k < words; k++) is_whole &= row[at + k] != 0;
    if (is_whole) memmove(row + kept, row + at, (size_t)words * sizeof *row), kept += words;
  }
  memset(row + kept, 0, (size_t)(width - kept) * sizeof *row);
}

pt_status pt_rename_members(pt_context *ctx, pt_atoms *atoms, const int64_t *new_ids) {
  for (int kind = 0; kind < PT_TERM_KINDS; kind++) {
    const int width = atoms->widths[PT_TERMS + kind], words = 1 + pt_members_of(kind);
    int64_t *terms = atoms->columns[PT_TERMS + kind].data;
    pt_directory directory = PT_DIRECTORY(sizeof *terms);
    if (width == 0) continue;
    for (int64_t i = 0; i < atoms->count; i++)
      pt_directory_publish(ctx, &directory, id_of(atoms, i), &new_ids[i]);
    for (int64_t at = 0; at < atoms->count * width; at++)
      if (at % words && terms[at]) pt_directory_ask(ctx, &directory, terms[at], at), terms[at] = 0;
    PT_PASS(pt_directory_answer(ctx, &directory, terms, PT_OK));
    for (int64_t i = 0; i < atoms->count; i++) close_up(terms + i * width, width, words);
  }
  return PT_OK;
}
