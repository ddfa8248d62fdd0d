#include "comm/sum.h"

#include "base/integers.h"
#include "base/memory.h"
#include "comm/collective.h"
#include "comm/task.h"

/* Terms of similar size fill only a few neighbouring words of an accumulator, so devices and ranks
 * send just those. Where they do not fit, `count` says so, and the whole follows. */
enum { WINDOW_WORDS = 7 };
typedef struct {
  int32_t first, count;
  int64_t words[WINDOW_WORDS];
} window;

typedef struct {
  pt_place place;
  pt_buffer accumulators;
  pt_buffer windows, copies; /* of a device */
} part_sums;

struct pt_sums {
  pt_context *ctx;
  int parts, capacity;
  part_sums *part;
  pt_exact *totals;
  window *windows;
  MPI_Datatype window_type;
  MPI_Op add_windows;
  int count; /* being finished */
  MPI_Request request;
  double seconds; /* that starting took */
  pt_timer *timer;
};

static inline bool fits(const window *view) { return view->count <= WINDOW_WORDS; }

static inline void look_through(const pt_exact *sum, window *view) {
  int first = 0, count = 0;
  for (int k = 0; k < PT_EXACT_WORDS; k++) {
    if (sum->words[k] && !count) first = k;
    if (sum->words[k]) count = k - first + 1;
  }
  view->first = first;
  view->count = count;
  for (int k = 0; k < count && k < WINDOW_WORDS; k++) view->words[k] = sum->words[first + k];
}

static void add_words(int64_t *to, const int64_t *from, int count) {
  for (int k = 0; k < count; k++) to[k] += from[k];
}

/* Carries the words that have grown large, so that the shares of 2^18 parts cannot overflow. */
static void add_share(pt_exact *total, int first, const int64_t *words, int count) {
  const int64_t large = (int64_t)1 << 44, base = (int64_t)1 << 32;
  add_words(total->words + first, words, count);
  for (int k = 0; k < count && first + k < PT_EXACT_DIGITS - 1; k++) {
    if (words[k] > -large && words[k] < large) continue;
    total->words[first + k] -= words[k] / base * base;
    total->words[first + k + 1] += words[k] / base;
  }
}

static window add_two_windows(const window *a, const window *b) {
  if (a->count == 0 || b->count == 0) return a->count ? *a : *b;
  window both = {.first = (int32_t)pt_min(a->first, b->first)};
  both.count = (int32_t)pt_max(a->first + a->count, b->first + b->count) - both.first;
  if (!fits(&both)) return both;
  add_words(both.words + (a->first - both.first), a->words, a->count);
  add_words(both.words + (b->first - both.first), b->words, b->count);
  return both;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's. */
static void add_windows(void *from, void *to, int *count, MPI_Datatype *type) {
  window *sum = to;
  (void)type;
  for (int k = 0; k < *count; k++) sum[k] = add_two_windows((const window *)from + k, &sum[k]);
}

static pt_status allocate(pt_sums *sums, int first_place, int parts, int capacity) {
  PT_PASS(PT_NEW(sums->totals, capacity));
  PT_PASS(PT_NEW(sums->windows, capacity));
  PT_PASS(PT_NEW(sums->part, parts));
  sums->parts = parts, sums->capacity = capacity;
  for (int k = 0; k < parts; k++) {
    part_sums *part = &sums->part[k];
    part->place = pt_place_of(sums->ctx, first_place + k);
    PT_PASS(pt_buffer_create(&part->accumulators, &part->place, capacity, sizeof(pt_exact)));
    if (!pt_is_device(&part->place)) continue;
    PT_PASS(pt_buffer_create_staged(&part->windows, &part->place, capacity, sizeof(window)));
    PT_PASS(pt_buffer_create(&part->copies, &part->place, capacity, sizeof(pt_exact)));
  }
  return PT_OK;
}

static pt_status create(pt_context *ctx, int first_place, int parts, int capacity, pt_sums **out) {
  pt_sums *sums = NULL;
  *out = NULL;
  PT_PASS(PT_NEW(sums, 1));
  sums->ctx = ctx;
  sums->timer = pt_timer_named(&ctx->timers, "sum");
  sums->window_type = pt_item_type(sizeof(window));
  MPI_Op_create(add_windows, true, &sums->add_windows);
  const pt_status status = allocate(sums, first_place, parts, capacity);
  if (status == PT_OK) *out = sums;
  else pt_sums_destroy(sums);
  return status;
}

pt_status pt_sums_create_for_parts(pt_context *ctx, int parts, int capacity, pt_sums **out) {
  return create(ctx, 0, parts, capacity, out);
}

pt_status pt_sums_create_on_host(pt_context *ctx, int capacity, pt_sums **out) {
  return create(ctx, ctx->devices, 1, capacity, out);
}

pt_status pt_sums_create(pt_context *ctx, int capacity, pt_sums **out) {
  pt_sums *sums = NULL;
  *out = NULL;
  if (!pt_all_same(ctx, (uint64_t)capacity) || capacity < 1)
    return PT_FAIL(PT_ERR_INPUT, "the number of sums is wrong; give all ranks the same, from 1 up");
  const pt_status status =
      pt_agree(ctx, pt_sums_create_for_parts(ctx, pt_part_count(ctx), capacity, &sums));
  if (status == PT_OK) *out = sums;
  else pt_sums_destroy(sums);
  return status;
}

void pt_sums_destroy(pt_sums *sums) {
  if (!sums) return;
  for (int k = 0; k < sums->parts; k++) {
    pt_buffer_destroy(&sums->part[k].accumulators);
    pt_buffer_destroy(&sums->part[k].windows);
    pt_buffer_destroy(&sums->part[k].copies);
  }
  MPI_Op_free(&sums->add_windows);
  MPI_Type_free(&sums->window_type);
  pt_free(sums->windows);
  pt_free(sums->part);
  pt_free(sums->totals);
  pt_free(sums);
}

pt_exact *pt_sums_of(const pt_sums *sums, int part) { return sums->part[part].accumulators.data; }

static inline void move_to_window(pt_exact *restrict sum, pt_exact *restrict copy, window *view) {
  look_through(sum, view);
  for (int k = 0; k < PT_EXACT_WORDS; k++) {
    copy->words[k] = sum->words[k];
    sum->words[k] = 0;
  }
}

static pt_status fetch_windows(void *argument, int k) {
  const pt_sums *sums = argument;
  const part_sums *part = &sums->part[k];
  if (!pt_is_device(&part->place)) return PT_OK;
  pt_exact *accumulators = part->accumulators.data, *copies = part->copies.data;
  window *windows = part->windows.data;
  PT_FOR(&part->place.exec, i, sums->count,
         move_to_window(&accumulators[i], &copies[i], &windows[i]););
  pt_download(&part->place, part->windows.host, windows, (size_t)sums->count * sizeof(window));
  return PT_OK;
}

static void take_from_part(const part_sums *part, int which, pt_exact *total) {
  if (!pt_is_device(&part->place)) {
    pt_exact *sum = (pt_exact *)part->accumulators.data + which;
    add_share(total, 0, sum->words, PT_EXACT_WORDS);
    *sum = (pt_exact){0};
    return;
  }
  const window *view = (const window *)part->windows.host + which;
  if (fits(view)) {
    add_share(total, view->first, view->words, view->count);
    return;
  }
  pt_exact whole = {0};
  pt_download(&part->place, &whole, (const pt_exact *)part->copies.data + which, sizeof whole);
  add_share(total, 0, whole.words, PT_EXACT_WORDS);
}

/* Where a total's window does not fit, a second sum follows. */
static void take_windows(pt_sums *sums) {
  pt_context *ctx = sums->ctx;
  pt_count_sent(ctx, (size_t)sums->count * sizeof(window));
  for (int which = 0; which < sums->count; which++) {
    const window *view = &sums->windows[which];
    pt_exact *total = &sums->totals[which];
    if (fits(view)) {
      *total = (pt_exact){0};
      add_words(total->words + view->first, view->words, view->count);
    } else {
      MPI_Allreduce(MPI_IN_PLACE, total, PT_EXACT_WORDS, MPI_INT64_T, MPI_SUM, ctx->comm);
      pt_count_sent(ctx, sizeof *total);
    }
  }
}

static void add_parts(pt_sums *sums, int count) {
  pt_context *ctx = sums->ctx;
  sums->count = count;
  if (ctx->devices)
    pt_run_parts(ctx, sums->parts, &(pt_task){.run = fetch_windows, .argument = sums});

  for (int which = 0; which < count; which++) {
    pt_exact *total = &sums->totals[which];
    *total = (pt_exact){0};
    for (int k = 0; k < sums->parts && !ctx->traffic.failed; k++)
      take_from_part(&sums->part[k], which, total);
    if (ctx->traffic.failed) pt_exact_add(total, NAN);
    if (ctx->ranks > 1) look_through(total, &sums->windows[which]);
  }
}

static void round_totals(pt_sums *sums, double *totals, double started) {
  if (sums->ctx->ranks > 1) take_windows(sums);
  for (int which = 0; which < sums->count; which++)
    totals[which] = pt_exact_round(sums->totals[which]);
  pt_timer_stop(sums->timer, started);
}

/* A blocking reduction is the faster one where nothing is done meanwhile. */
void pt_sums_finish(pt_sums *sums, int count, double *totals) {
  const double started = pt_now();
  for (; count > sums->capacity; count--) totals[count - 1] = NAN;
  if (count <= 0) return;
  add_parts(sums, count);
  if (sums->ctx->ranks > 1)
    MPI_Allreduce(MPI_IN_PLACE, sums->windows, count, sums->window_type, sums->add_windows,
                  sums->ctx->comm);
  round_totals(sums, totals, started);
}

void pt_sums_start(pt_sums *sums, int count) {
  const double started = pt_now();
  add_parts(sums, count);
  if (sums->ctx->ranks > 1)
    MPI_Iallreduce(MPI_IN_PLACE, sums->windows, count, sums->window_type, sums->add_windows,
                   sums->ctx->comm, &sums->request);
  sums->seconds = pt_now() - started;
}

void pt_sums_wait(pt_sums *sums, double *totals) {
  const double started = pt_now() - sums->seconds;
  if (sums->ctx->ranks > 1) MPI_Wait(&sums->request, MPI_STATUS_IGNORE);
  round_totals(sums, totals, started);
}
