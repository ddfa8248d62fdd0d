/* Heat diffuses in a cube whose faces are kept at 0: a whole solver on partita's core.
 * docs/tutorial.md walks through it.
 *
 *   heat [-n SIDE] [-s STEPS] [-t THREADS] [-d DEVICES] [-c CHECKPOINT] [-m SECONDS] [-r RESTART]
 */
#include <partita/core.h>
#include <partita/loops.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PARTS = 512 };
static const double RATE = 0.125; /* diffusivity dt / dx^2; stable up to 1/6 */

static pt_context *ctx;
static pt_layout *layout;
static pt_sums *sums;
static int64_t side = 64, steps = 100, plane, step;
/* Even steps read the first copy and write the second. Each has a plane to spare at both ends. */
static pt_part_buffer *buffers[2][MOST_PARTS];
static double *cells[2][MOST_PARTS];
static int64_t *ghosts[MOST_PARTS], ghost_counts[MOST_PARTS];

/* All ranks get the same status, so all leave together. */
static void check(pt_status status) {
  if (status == PT_OK) return;
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) fprintf(stderr, "heat: %s\n", pt_error_message());
  MPI_Finalize();
  exit(status == PT_STOPPED ? 3 : status == PT_ERR_INPUT ? 2 : 1);
}

static double wave(int64_t k) { return sin(M_PI * (double)(k % side + 1) / (double)(side + 1)); }

static pt_status set_up(void *user, int part) {
  const int64_t first = pt_layout_first(layout, part), count = pt_layout_length(layout, part);
  (void)user;
  for (int copy = 0; copy < 2; copy++) {
    const pt_status status =
        pt_part_buffer_create(ctx, part, count + 2 * plane, sizeof(double), &buffers[copy][part]);
    if (status != PT_OK) return status;
    cells[copy][part] = (double *)pt_part_buffer_data(buffers[copy][part]) + plane;
  }
  /* Beyond the cube's ends the spare planes are no ghosts, and so stay 0. */
  ghosts[part] = calloc((size_t)(2 * plane), sizeof(int64_t));
  double *start = calloc((size_t)count + 1, sizeof *start);
  if (!ghosts[part] || !start) return free(start), pt_fail(PT_ERR_MEMORY, "out of memory");
  for (int64_t k = 0; k < 2 * plane && count > 0; k++) {
    const int64_t id = first - plane + k + (k < plane ? 0 : count);
    if (id >= 0 && id < plane * side) ghosts[part][ghost_counts[part]++] = id;
  }
  for (int64_t id = first; id < first + count; id++)
    start[id - first] = wave(id) * wave(id / side) * wave(id / plane);
  const pt_status status = pt_part_buffer_write(buffers[0][part], plane, count, start);
  free(start);
  return status;
}

/* The kernel sees copies of local variables only. */
static void diffuse(int part, int64_t from, int64_t to) {
  const pt_exec exec = pt_part_exec(ctx, part);
  const int64_t n = side, up = plane;
  const double rate = RATE, *old = cells[step % 2][part] + from;
  double *new = cells[1 - step % 2][part] + from;
  PT_FOR(&exec, i, to - from, {
    const int64_t x = i % n, y = i / n % n;
    const double around = (x > 0 ? old[i - 1] : 0) + (x < n - 1 ? old[i + 1] : 0) +
                          (y > 0 ? old[i - n] : 0) + (y < n - 1 ? old[i + n] : 0) + old[i - up] +
                          old[i + up];
    new[i] = old[i] + (around - 6 * old[i]) * rate;
  });
}

static void diffuse_inside(void *user, int part) {
  (void)user;
  diffuse(part, plane, pt_layout_length(layout, part) - plane);
}

static void diffuse_at_ends(void *user, int part) {
  const int64_t count = pt_layout_length(layout, part);
  (void)user;
  if (count > 0) diffuse(part, 0, plane);
  if (count > plane) diffuse(part, count - plane, count);
}

static void carry(void *user, pt_state *state) {
  (void)user;
  pt_state_require(state, &side, sizeof side);
  pt_state_carry(state, &step, sizeof step);
  pt_state_carry_items(state, "temperature", layout, 1, cells[step % 2]);
}

static pt_status add_up(void *user, int part) {
  const pt_exec exec = pt_part_exec(ctx, part);
  const double *now = cells[step % 2][part];
  (void)user;
  PT_SUM(&exec, pt_sums_of(sums, part), i, pt_layout_length(layout, part), {
    PT_ADD(0, now[i]);
    PT_ADD(1, now[i] * now[i]);
  });
  return PT_OK;
}

static void read_options(int argc, char **argv, pt_context_options *placing,
                         pt_checkpoint_options *saving) {
  for (int option; (option = getopt(argc, argv, ":n:s:t:d:c:m:r:")) != -1;) {
    char *end = optarg;
    const double number = optarg ? strtod(optarg, &end) : 0;
    if (option == 'c') saving->path = optarg;
    else if (option == 'r') saving->restart = optarg;
    else if (end == optarg || *end ||
             !(number >= (option == 'n') && number <= (option == 'n' ? 1e5 : 1e9)))
      check(pt_fail(PT_ERR_INPUT, "an option is wrong; see the top of heat.c"));
    else if (option == 'n') side = (int64_t)number;
    else if (option == 's') steps = (int64_t)number;
    else if (option == 't') placing->threads = (int)number;
    else if (option == 'd') placing->devices = number > 0 ? (int)number : PT_HOST_ONLY;
    else saving->max_seconds = number;
  }
  plane = side * side;
}

int main(int argc, char **argv) {
  int thread_support;
  pt_context_options placing = PT_CONTEXT_OPTIONS(.log = stderr);
  pt_checkpoint_options saving = PT_CHECKPOINT_OPTIONS(.path = NULL);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  read_options(argc, argv, &placing, &saving);

  pt_checkpoints *checkpoints;
  pt_halo *halo;
  check(pt_context_create(MPI_COMM_WORLD, &placing, &ctx));
  check(pt_agree(
      ctx, pt_part_count(ctx) <= MOST_PARTS ? PT_OK : pt_fail(PT_ERR_INPUT, "give fewer threads")));
  check(pt_checkpoints_create(ctx, &saving, &checkpoints));
  check(pt_layout_create(ctx, &PT_LAYOUT_OPTIONS(.total = plane * side, .grain = plane), &layout));
  check(pt_parts_run(ctx, set_up, NULL));
  check(pt_halo_create(
      ctx, layout, &PT_HALO_OPTIONS(.ids = (const int64_t *const *)ghosts, .counts = ghost_counts),
      &halo));
  check(pt_sums_create(ctx, 2, &sums));

  check(pt_steps_begin(ctx, "heat", carry, NULL));
  while (step < steps) {
    pt_halo_exchange(halo, cells[step % 2], diffuse_inside, diffuse_at_ends, NULL);
    step++;
    check(pt_step_end(ctx, "heat", carry, NULL));
  }

  double totals[2];
  check(pt_parts_run(ctx, add_up, NULL));
  pt_sums_finish(sums, 2, totals);
  if (pt_context_describe(ctx)->rank == 0)
    printf("step %ld: heat %.17g, squares %.17g\n", (long)step, totals[0], totals[1]);

  for (int part = 0; part < pt_part_count(ctx); part++) {
    for (int copy = 0; copy < 2; copy++) pt_part_buffer_destroy(buffers[copy][part]);
    free(ghosts[part]);
  }
  pt_sums_destroy(sums);
  pt_halo_destroy(halo);
  pt_layout_destroy(layout);
  pt_checkpoints_destroy(checkpoints);
  pt_context_destroy(ctx);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
