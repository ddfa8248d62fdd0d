/* The calls of partita/md.h on a simulation. Expected values are closed forms. */
#include <math.h>
#include <partita/md.h>

#include "support/harness.h"

/* 64 atoms at whole coordinates, numbered with x fastest. They do not interact. */
static const char GAS[] = "lattice sc 1\n region all block 0 4 0 4 0 4\n create_box 2 all\n"
                          "create_atoms 1 box\n mass * 1\n fix move all nve\n";
static const char LIQUID[] = "pair_style lj/cut 1.5\n pair_coeff * * 1 0.9\n"
                             "neigh_modify every 5 check no\n velocity all create 1 7\n";

static pt_md *start(pt_context *ctx, const char *script) {
  pt_md *md = NULL;
  MUST(pt_md_create(ctx, NULL, &md));
  MUST(pt_md_run_text(md, script, NULL));
  return md;
}

static double value_of(pt_md *md, const char *formula) {
  double value = NAN;
  CHECK(pt_md_evaluate(md, formula, &value) == PT_OK);
  return value;
}

static bool file_has(FILE *file, const char *text) {
  static char content[1 << 14];
  REQUIRE(file && fseek(file, 0, SEEK_SET) == 0);
  content[fread(content, 1, sizeof content - 1, file)] = '\0';
  fclose(file);
  return strstr(content, text) != NULL;
}

TEST(a_new_simulation_is_empty) {
  pt_md *md = start(ctx, "");
  const pt_md_atoms *atoms = NULL;
  const pt_md_info *state = pt_md_describe(md);
  CHECK(state->atoms == 0 && state->steps == 0 && state->neighbor_builds == 0 && state->digest);
  CHECK(pt_md_read_atoms(md, &atoms) == PT_OK && atoms->count == 0);
  CHECK(pt_md_run_text(md, "run 1", NULL) == PT_ERR_INPUT);
  pt_md_destroy(md);
  pt_md_destroy(NULL);
}

TEST(wrong_options_on_one_rank_are_refused_on_all) {
  const double shares[] = {-0.1, 1, NAN};
  for (size_t k = 0; k < PT_COUNT_OF(shares); k++) {
    pt_md *md = (pt_md *)ctx;
    const double share = ctx->rank == ctx->ranks - 1 ? shares[k] : 0;
    CHECK(pt_md_create(ctx, &PT_MD_OPTIONS(.host_share = share), &md) == PT_ERR_INPUT);
    CHECK(!md && message_has("share"));
  }
}

TEST(defined_variables_outrank_the_script_and_can_be_looped_over) {
  pt_md *md = start(ctx, "variable sum equal 0");
  MUST(pt_md_define(md, "term", (const char *[]){"1", "20", "300"}, 3));
  CHECK(pt_md_define(md, "none", NULL, 0) == PT_ERR_INPUT);
  CHECK(pt_md_define(md, "no good", (const char *[]){"1"}, 1) == PT_ERR_INPUT);
  MUST(pt_md_run_text(md,
                      "variable term index 5\n label again\n variable sum equal ${sum}+${term}\n"
                      "next term\n jump SELF again",
                      NULL));
  CHECK(value_of(md, "v_sum") == 321);
  pt_md_destroy(md);
}

TEST(formulas_are_evaluated_or_refused) {
  static const char *const WRONG[] = {"", "1+", "(2", "v_unknown", "c_unknown", "sqrt(-1)", "x"};
  pt_md *md = start(ctx, GAS);
  CHECK(value_of(md, "2^3+sqrt(atoms)/vol") == 8.125);
  for (size_t k = 0; k < PT_COUNT_OF(WRONG); k++)
    CHECK(pt_md_evaluate(md, WRONG[k], &(double){0}) == PT_ERR_INPUT);

  /* Each atom has three pairs at the bottom of the well, and the rest lie past the cutoff. */
  MUST(pt_md_run_text(md, "pair_style lj/cut 1.2\n pair_coeff * * 1 $(2^(-1/6))\n run 0", NULL));
  CHECK(fabs(value_of(md, "pe") + 3) < 1e-13);
  pt_md_destroy(md);
}

TEST(atoms_come_back_by_rising_id_with_their_images) {
  const double velocity[] = {1.25, -0.75, 0}, force[] = {0, 0, 0.5}, time = 8;
  pt_md *md = start(ctx, GAS);
  MUST(pt_md_run_text(md,
                      "set atom 10*20 type 2\n velocity all set 1.25 -0.75 0 units box\n"
                      "fix pull all addforce 0 0 0.5\n timestep 0.125\n run 64\n run 0",
                      NULL));
  const pt_md_atoms *atoms = NULL;
  MUST(pt_md_read_atoms(md, &atoms));
  const int64_t before = pt_total_before(ctx, atoms->count);
  CHECK(pt_total(ctx, atoms->count) == 64);
  for (int64_t i = 0; i < atoms->count; i++) {
    const int64_t id = before + i + 1;
    CHECK(atoms->ids[i] == id && atoms->types[i] == (id >= 10 && id <= 20 ? 2 : 1));
    for (int k = 0; k < 3; k++) {
      const double origin = (double)((id - 1) >> 2 * k & 3), at = atoms->positions[3 * i + k];
      CHECK(at >= 0 && at < 4);
      CHECK(at + 4 * atoms->images[3 * i + k] ==
            origin + (velocity[k] + force[k] * time / 2) * time);
      CHECK(atoms->velocities[3 * i + k] == velocity[k] + force[k] * time);
      CHECK(atoms->forces[3 * i + k] == force[k]);
    }
  }
  pt_md_destroy(md);
}

TEST(looking_and_failing_change_nothing) {
  pt_md *plain = start(ctx, GAS), *troubled = start(ctx, GAS);
  MUST(pt_md_run_text(plain, LIQUID, NULL));
  MUST(pt_md_run_text(plain, "run 10\n run 10", NULL));

  const pt_md_atoms *atoms = NULL;
  MUST(pt_md_run_text(troubled, LIQUID, NULL));
  MUST(pt_md_run_text(troubled, "run 10", NULL));
  CHECK(strcmp(pt_md_describe(plain)->digest, pt_md_describe(troubled)->digest) != 0);
  MUST(pt_md_read_atoms(troubled, &atoms));
  CHECK(value_of(troubled, "temp") > 0);
  static const char *const WRONG[] = {"rnu 10",
                                      "run -1",
                                      "mass 3 1",
                                      "pair_coeff 1 1 2 wide",
                                      "fix heat all langevin 1 1 0 5",
                                      "fix push nobody addforce 1 0 0",
                                      "velocity all create 1 0",
                                      "create_atoms 1 region nowhere",
                                      "read_data missing.data",
                                      "include missing.in"};
  for (size_t k = 0; k < PT_COUNT_OF(WRONG); k++)
    CHECK(pt_md_run_text(troubled, WRONG[k], NULL) == PT_ERR_INPUT);
  MUST(pt_md_run_text(troubled, "run 10", NULL));

  const pt_md_info *state = pt_md_describe(troubled);
  CHECK(state->atoms == 64 && state->steps == 20 && state->neighbor_builds == 4);
  CHECK(strcmp(state->digest, pt_md_describe(plain)->digest) == 0);
  pt_md_destroy(plain);
  pt_md_destroy(troubled);
}

TEST(a_failure_names_its_line_and_keeps_what_came_before) {
  pt_md *md = start(ctx, GAS);
  CHECK(pt_md_run_text(md, "timestep 0.25\n\n mass 3 1\n timestep 0.5", "mine") == PT_ERR_INPUT);
  CHECK(message_has("mine:3: "));
  CHECK(value_of(md, "dt") == 0.25);
  CHECK(pt_md_run_file(md, TEST_DATA "/missing") == PT_ERR_INPUT && message_has("missing"));
  pt_md_destroy(md);
}

TEST(a_simulation_outlives_a_lost_atom) {
  const pt_md_atoms *atoms = NULL;
  pt_md *md = start(ctx, "boundary f p p");
  MUST(pt_md_run_text(md, GAS, NULL));
  CHECK(pt_md_run_text(md, "group fast id 7\n velocity fast set 90 0 0\n run 20", NULL) ==
        PT_ERR_LOST_ATOM);
  CHECK(message_has("atom 7"));
  CHECK(pt_md_read_atoms(md, &atoms) == PT_OK &&
        pt_total(ctx, atoms->count) == pt_md_describe(md)->atoms);
  MUST(pt_md_run_text(md, "clear", NULL));
  MUST(pt_md_run_text(md, GAS, NULL));
  CHECK(pt_md_run_text(md, "run 2", NULL) == PT_OK && pt_md_describe(md)->atoms == 64);
  pt_md_destroy(md);
}

TEST(rank_zero_prints_to_the_screen_and_the_log) {
  const char *log = test_file(ctx);
  FILE *screen = tmpfile();
  pt_md *md = NULL;
  MUST(pt_md_create(ctx, &PT_MD_OPTIONS(.screen = screen), &md));
  CHECK(pt_md_open_log(md, TEST_DATA "/missing/log") == PT_ERR_OUTPUT);
  MUST(pt_md_open_log(md, log));
  MUST(pt_md_run_text(md, "print 'six is $(2*3)'", NULL));
  pt_md_destroy(md);
  CHECK(file_has(screen, "six is 6\n") == (ctx->rank == 0));
  if (ctx->rank == 0) CHECK(file_has(fopen(log, "r"), "six is 6\n"));
}

static pt_status simulate(pt_context *ctx, const char *script, const char *output) {
  pt_md *md = NULL;
  const pt_md_atoms *atoms = NULL;
  pt_status status = pt_md_create(ctx, NULL, &md);
  if (status == PT_OK) status = pt_md_define(md, "output", &output, 1);
  if (status == PT_OK) status = pt_md_run_text(md, script, "script");
  if (status == PT_OK) status = pt_md_evaluate(md, "v_twice+pe", &(double){0});
  if (status == PT_OK) status = pt_md_read_atoms(md, &atoms);
  pt_md_destroy(md);
  return status;
}

/* Layouts other than the plainest try a sample. */
static void fail_each_allocation(pt_context *ctx, const char *script) {
  const char *output = test_file(ctx);
  const int64_t stride = ctx->devices ? 53 : 2L * ctx->ranks * ctx->threads - 1;
  int64_t allocation = 0;
  for (bool failed = true; failed; allocation += stride) {
    fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
    const pt_status status = simulate(ctx, script, output);
    failed = pt_any(ctx, allocation_failed());
    if (!CHECK(failed ? status == PT_ERR_MEMORY && message_has("out of memory") : status == PT_OK))
      fprintf(stderr, "  allocation %" PRId64 " gave %s\n", allocation, pt_status_name(status));
  }
  CHECK(allocation > 100);
}

TEST(any_allocation_may_fail_for_a_lattice) {
  fail_each_allocation(
      ctx, "variable twice equal 2*temp\n lattice sc 1\n region all block 0 3 0 3 0 3\n"
           "create_box 1 all\n create_atoms 1 box\n mass 1 1\n region hole sphere 0 0 0 0.5\n"
           "delete_atoms region hole\n pair_style lj/cut 1.5\n pair_coeff * * 1 0.9\n"
           "minimize 0 0 1 2\n velocity all create 1 7\n fix move all npt temp 1 1 1 iso 0 0 5\n"
           "compute far all msd\n compute pairs all rdf 4\n neigh_modify check no\n"
           "fix mean all ave/time 1 1 2 c_pairs[*] mode vector\n"
           "dump all all custom 2 ${output} id x\n dump_modify all sort id\n run 2");
}

TEST(any_allocation_may_fail_for_molecules) {
  fail_each_allocation(
      ctx,
      "variable twice equal 2*temp\n atom_style full\n read_data '" TEST_DATA "/trimers.data'\n"
      "replicate 2 1 1\n pair_style lj/cut/coul/cut 2\n pair_coeff * * 1 1\n"
      "bond_style harmonic\n bond_coeff 1 50 1\n angle_style cosine\n angle_coeff 1 2\n"
      "special_bonds lj/coul 0 0.5 1\n fix move all nve\n fix heat all langevin 1 1 1 5\n"
      "neigh_modify check no\n run 2\n write_data ${output}");
}
