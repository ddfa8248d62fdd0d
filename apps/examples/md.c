/* Heats a Lennard-Jones crystal in stages with partita's MD, and then counts each atom's close
 * neighbours. Run it alone or under mpirun; it prints the same on any number of ranks. */
#include <partita/md.h>
#include <stdlib.h>

static const char CRYSTAL[] = "lattice fcc 0.95\n"
                              "region cube block 0 5 0 5 0 5\n"
                              "create_box 1 cube\n"
                              "create_atoms 1 box\n"
                              "mass 1 1\n"
                              "pair_style lj/cut 2.5\n"
                              "pair_coeff 1 1 1 1\n"
                              "fix move all nve\n"
                              "compute travel all msd\n";

static int rank;

/* All ranks get the same status, so all leave together. */
static void check(pt_status status) {
  if (status == PT_OK) return;
  if (rank == 0) fprintf(stderr, "%s\n", pt_error_message());
  MPI_Finalize();
  exit(EXIT_FAILURE);
}

static double evaluate(pt_md *md, const char *formula) {
  double value;
  check(pt_md_evaluate(md, formula, &value));
  return value;
}

static void heat(pt_md *md, double target) {
  char commands[128];
  snprintf(commands, sizeof commands, "fix bath all langevin %g %g 0.2 1234\nrun 300", target,
           target);
  check(pt_md_run_text(md, commands, NULL));
  const double temperature = evaluate(md, "temp"), travel = evaluate(md, "c_travel[4]");
  if (rank == 0) printf("temperature %.3f, mean square displacement %.3f\n", temperature, travel);
}

/* Any positions would do here: the lists need no simulation. */
static long count_neighbors(pt_context *ctx, pt_md *md, double cutoff) {
  const double side = evaluate(md, "lx");
  const pt_md_atoms *atoms;
  pt_md_neighbors *lists;
  check(pt_md_read_atoms(md, &atoms));
  const pt_md_points points =
      PT_MD_POINTS(.count = atoms->count, .positions = atoms->positions, .ids = atoms->ids,
                   .cutoff = cutoff, .lengths = {side, side, side});
  check(pt_md_find_neighbors(ctx, &points, &lists));
  long total = (long)lists->starts[lists->count];
  pt_md_neighbors_destroy(lists);
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

int main(int argc, char **argv) {
  int thread_support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  pt_context *ctx;
  pt_md *md;
  check(pt_context_create(MPI_COMM_WORLD, NULL, &ctx));
  check(pt_md_create(ctx, NULL, &md));
  check(pt_md_run_text(md, CRYSTAL, "crystal"));
  for (int stage = 0; stage < 3; stage++) heat(md, 0.5 + stage);

  const long neighbors = count_neighbors(ctx, md, 1.3);
  const pt_md_info *state = pt_md_describe(md);
  if (rank == 0)
    printf("%.2f neighbours per atom after %ld steps, digest %s\n",
           (double)neighbors / (double)state->atoms, (long)state->steps, state->digest);

  pt_md_destroy(md);
  pt_context_destroy(ctx);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
