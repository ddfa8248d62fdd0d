/* What crosses to and from devices, and in which order things happen there. */
#include <sched.h>

#include "support/matrices.h"

enum { SIDE = 32, PLANE = SIDE * SIDE };

static pt_cg *create_grid(pt_context *ctx, pt_cg_options options, double **b, double **x) {
  pt_csr *matrix = NULL;
  pt_cg *cg = NULL;
  MUST(pt_csr_load(ctx, "poisson7:32", &matrix));
  MUST(pt_cg_create(ctx, matrix, &options, &cg));
  *b = random_vector(matrix->rows);
  *x = ARRAY(double, matrix->rows);
  pt_csr_destroy(matrix);
  return cg;
}

static void iterate(pt_context *ctx, pt_cg_options options, int iterations) {
  double *b = NULL, *x = NULL;
  pt_cg *cg = create_grid(ctx, options, &b, &x);
  MUST(pt_cg_solve(cg, b, x, &PT_CG_SOLVE_OPTIONS(.fixed_iterations = iterations)));
  pt_cg_destroy(cg);
}

TEST(an_iteration_moves_only_the_halo_and_a_few_scalars) {
  enum { ITERATIONS = 20 };
  iterate(ctx, PT_CG_OPTIONS(.exchange = PT_CG_EXCHANGE_HALO), ITERATIONS);
  const pt_report *report = pt_context_report(ctx);

  /* One plane of the grid crosses each cut in each direction. An iteration has three sums. */
  const int64_t parts = (int64_t)ctx->ranks * ctx->devices, per_cut = sizeof(double) * 2 * PLANE;
  const int64_t halo = (parts - 1) * per_cut, between_ranks = (ctx->ranks - 1) * per_cut,
                scalars = 3L * 64;
  CHECK(report->bytes_to_device == ITERATIONS * halo);
  CHECK(report->bytes_from_device == ITERATIONS * (halo + parts * scalars));
  CHECK(report->bytes_mpi ==
        ITERATIONS * (ctx->ranks > 1 ? between_ranks + ctx->ranks * scalars : 0));
}

TEST(gathering_gives_every_part_the_whole_vector) {
  iterate(ctx, PT_CG_OPTIONS(.exchange = PT_CG_EXCHANGE_GATHER), 1);
  const int64_t others = (int64_t)ctx->ranks * ctx->devices - 1;
  CHECK(pt_context_report(ctx)->bytes_to_device == others * SIDE * PLANE * (int64_t)sizeof(double));
}

/* Events of the first product, numbered from 1 as they happen. */
enum { MAX_PARTS = 8 };
typedef struct {
  int parts;
  bool holds_interior;
  atomic_int clock, interiors_begun, wait_begin, wait_end;
  atomic_int interior_begin[MAX_PARTS], interior_end[MAX_PARTS], boundary_begin[MAX_PARTS];
} timeline;

static void stamp(timeline *events, atomic_int *event) {
  if (*event == 0) *event = ++events->clock;
}

/* Holding each interior product open stands in for a long kernel: all that does not depend on it
 * must get done meanwhile. Otherwise this waits until the test's time limit. */
static void observe(void *user, const char *event, int part, bool begins) {
  timeline *events = user;
  if (strcmp(event, "halo") == 0) stamp(events, begins ? &events->wait_begin : &events->wait_end);
  if (strcmp(event, "product_boundary") == 0 && begins)
    stamp(events, &events->boundary_begin[part]);
  if (strcmp(event, "product_interior") != 0) return;
  if (begins) {
    stamp(events, &events->interior_begin[part]);
    events->interiors_begun++;
    return;
  }
  while (events->interiors_begun < events->parts || (events->holds_interior && !events->wait_end))
    sched_yield();
  stamp(events, &events->interior_end[part]);
}

static void record_timeline(pt_context *ctx, bool no_overlap, timeline *events) {
  REQUIRE(ctx->devices <= MAX_PARTS && ctx->ranks * ctx->devices > 1);
  events->parts = ctx->devices;
  events->holds_interior = !no_overlap;
  ctx->observer = observe;
  ctx->observer_user = events;
  iterate(ctx, PT_CG_OPTIONS(.no_overlap = no_overlap), 1);
  ctx->observer = NULL;
}

TEST(devices_work_at_once_and_while_the_halo_travels) {
  timeline events = {0};
  record_timeline(ctx, false, &events);
  for (int part = 0; part < ctx->devices; part++) {
    CHECK(events.interior_begin[part] > 0 && events.interior_begin[part] < events.wait_begin);
    CHECK(events.wait_end < events.interior_end[part]);
    CHECK(events.wait_end < events.boundary_begin[part]);
    for (int other = 0; other < ctx->devices; other++)
      CHECK(events.interior_begin[other] < events.interior_end[part]);
  }
}

TEST(without_overlap_the_halo_comes_first) {
  timeline events = {0};
  record_timeline(ctx, true, &events);
  for (int part = 0; part < ctx->devices; part++)
    CHECK(events.wait_end > 0 && events.wait_end < events.interior_begin[part]);
}

static int break_a_transfer(void *user, int64_t iteration, double residual) {
  pt_context *ctx = user;
  (void)residual;
  if (iteration == 2 && ctx->rank == ctx->ranks - 1) ctx->traffic.failed = true;
  return 0;
}

TEST(a_failed_transfer_stops_all_ranks) {
  double *b = NULL, *x = NULL;
  pt_cg *cg = create_grid(ctx, PT_CG_OPTIONS(.format = PT_CG_FORMAT_AUTO), &b, &x);
  CHECK(pt_cg_solve(cg, b, x, &PT_CG_SOLVE_OPTIONS(.monitor = break_a_transfer, .user = ctx)) ==
        PT_ERR_DEVICE);
  CHECK(pt_cg_describe(cg)->iterations == 3);
  pt_cg_destroy(cg);
}
