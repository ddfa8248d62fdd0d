/* Forces and the pressure tensor against central differences of the energy. */
#include <math.h>
#include <partita/md.h>

#include "support/harness.h"

/* Atoms sit near the sites of a cubic lattice. In each layer, a chain snakes through them. */
enum { ROW = 4, LAYER = 3 * ROW, MOST_ATOMS = 3 * LAYER, KNOTS = 400, SCRIPT_SIZE = 4096 };
#define SPACING 1.15

/* A difference errs by STEP^2 times a third derivative, and by the energy's rounding over STEP.
 * Both are near 1e-9 of the terms that make up a derivative. */
#define STEP 2e-6
#define TOLERANCE 1e-7

/* Where some energy below is not smooth. No pair is put near these distances. */
static const double KINKS[] = {1.122462048309373, 2.0, 2.5};

typedef struct {
  int count;
  double edges[3][3]; /* each row is an edge */
  double positions[MOST_ATOMS][3];
} sample;

typedef struct {
  pt_context *ctx;
  pt_md *md;
  const char *data_path;
  char script[SCRIPT_SIZE];
} bench;

static bool is_near_a_kink(const sample *atoms, int i) {
  for (int j = 0; j < i; j++)
    for (int image = 0; image < 7 * 7 * 7; image++) {
      const int shift[] = {image % 7 - 3, image / 7 % 7 - 3, image / 49 - 3};
      double r2 = 0;
      for (int k = 0; k < 3; k++) {
        double d = atoms->positions[j][k] - atoms->positions[i][k];
        for (int edge = 0; edge < 3; edge++) d += shift[edge] * atoms->edges[edge][k];
        r2 += d * d;
      }
      for (size_t k = 0; k < PT_COUNT_OF(KINKS); k++)
        if (fabs(sqrt(r2) - KINKS[k]) < 100 * STEP) return true;
    }
  return false;
}

/* Chains cross the box's faces. One layer is thinner than every cutoff. */
static sample random_sample(int layers, double tilt) {
  sample atoms = {
      layers * LAYER,
      {{ROW * SPACING, 0, 0}, {2 * tilt, 3 * SPACING, 0}, {-tilt, tilt, layers * SPACING}}};
  for (int i = 0; i < atoms.count; i++) {
    const int layer = i / LAYER, row = i % LAYER / ROW;
    const int column = row % 2 ? ROW - 1 - i % ROW : i % ROW;
    const double fractions[] = {(column + 1.5) / ROW, (row - 0.5) / 3, (double)layer / layers};
    do {
      for (int k = 0; k < 3; k++) {
        atoms.positions[i][k] = random_between(-0.12, 0.12);
        for (int edge = 0; edge < 3; edge++)
          atoms.positions[i][k] += fractions[edge] * atoms.edges[edge][k];
      }
    } while (is_near_a_kink(&atoms, i));
  }
  return atoms;
}

static void write_terms(FILE *file, const char *section, int atoms, int members) {
  fprintf(file, "\n%s\n\n", section);
  for (int i = 0, number = 1; i < atoms; i++) {
    if (i % LAYER + members > LAYER) continue;
    fprintf(file, "%d %d", number++, 1 + i % 2);
    for (int k = 0; k < members; k++) fprintf(file, " %d", i + k + 1);
    fputc('\n', file);
  }
}

static void write_data(const char *path, const sample *atoms) {
  const double(*edges)[3] = atoms->edges;
  const int chains = atoms->count / LAYER;
  FILE *file = fopen(path, "w");
  REQUIRE(file);
  fprintf(file, "Chains\n\n%d atoms\n%d bonds\n%d angles\n", atoms->count, chains * (LAYER - 1),
          chains * (LAYER - 2));
  fputs("3 atom types\n2 bond types\n2 angle types\n", file);
  for (int k = 0; k < 3; k++) fprintf(file, "0 %.17g %clo %chi\n", edges[k][k], 'x' + k, 'x' + k);
  if (edges[1][0] != 0 || edges[2][0] != 0 || edges[2][1] != 0)
    fprintf(file, "%.17g %.17g %.17g xy xz yz\n", edges[1][0], edges[2][0], edges[2][1]);
  fputs("\nMasses\n\n1 1\n2 2\n3 3\n\nAtoms\n\n", file);
  for (int i = 0; i < atoms->count; i++) {
    const double *at = atoms->positions[i];
    fprintf(file, "%d %d %d %g %.17g %.17g %.17g\n", i + 1, 1 + i / LAYER, 1 + i % 5 % 3,
            0.4 * (i % 7 - 3), at[0], at[1], at[2]);
  }
  write_terms(file, "Bonds", atoms->count, 2);
  write_terms(file, "Angles", atoms->count, 3);
  fclose(file);
}

static double value_of(const bench *test, const char *formula) {
  double value = NAN;
  MUST(pt_md_evaluate(test->md, formula, &value));
  return value;
}

static double energy_of(const bench *test, const sample *atoms) {
  if (test->ctx->rank == 0) write_data(test->data_path, atoms);
  MUST(pt_md_run_text(test->md, test->script, NULL));
  return value_of(test, "pe");
}

/* Along the path on which every edge and position changes by its entry in `rate`. */
static double energy_slope(const bench *test, const sample *atoms, const sample *rate) {
  double slope = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    sample moved = *atoms;
    for (int k = 0; k < 3; k++) {
      for (int edge = 0; edge < 3; edge++)
        moved.edges[edge][k] += sign * STEP * rate->edges[edge][k];
      for (int i = 0; i < atoms->count; i++)
        moved.positions[i][k] += sign * STEP * rate->positions[i][k];
    }
    slope += sign * energy_of(test, &moved) / (2 * STEP);
  }
  return slope;
}

static void check_slope(double slope, double work, double size) {
  if (!CHECK(size > 0.1 && fabs(slope + work) <= TOLERANCE * size))
    fprintf(stderr, "  the slope is %.12g, the work %.12g, its terms %g\n", slope, work, size);
}

/* All atoms move at once, in random directions, so a wrong force on any one shows. */
static void check_forces(const bench *test, const sample *atoms) {
  double forces[MOST_ATOMS][3] = {0};
  const pt_md_atoms *mine = NULL;
  energy_of(test, atoms);
  MUST(pt_md_read_atoms(test->md, &mine));
  for (int64_t k = 0; k < mine->count; k++)
    memcpy(forces[mine->ids[k] - 1], &mine->forces[3 * k], sizeof *forces);
  MPI_Allreduce(MPI_IN_PLACE, forces, 3 * MOST_ATOMS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  for (int trial = 0; trial < 2; trial++) {
    sample rate = {0};
    double work = 0, size = 0;
    for (int i = 0; i < atoms->count; i++)
      for (int k = 0; k < 3; k++) {
        rate.positions[i][k] = random_between(-1, 1);
        work += forces[i][k] * rate.positions[i][k];
        size += fabs(forces[i][k] * rate.positions[i][k]);
      }
    check_slope(energy_slope(test, atoms, &rate), work, size);
  }
}

/* The first strain changes the volume alone, the second all six components. Atoms are at rest. */
static void check_virial(const bench *test, const sample *atoms) {
  static const char *const NAMES[] = {"pxx*vol", "pyy*vol", "pzz*vol",
                                      "pxy*vol", "pxz*vol", "pyz*vol"};
  static const int ROWS[] = {0, 1, 2, 0, 0, 1}, COLUMNS[] = {0, 1, 2, 1, 2, 2};
  double virial[6];
  energy_of(test, atoms);
  for (int k = 0; k < 6; k++) virial[k] = value_of(test, NAMES[k]);
  const double by_volume = 3 * value_of(test, "press*vol");
  for (int trial = 0; trial < 2; trial++) {
    sample rate = {0};
    double work = 0, size = 0;
    for (int k = 0; k < 6; k++) {
      const double strain = trial == 0 ? k < 3 : random_between(-1, 1);
      for (int edge = 0; edge < 3; edge++)
        rate.edges[edge][ROWS[k]] += strain * atoms->edges[edge][COLUMNS[k]];
      for (int i = 0; i < atoms->count; i++)
        rate.positions[i][ROWS[k]] += strain * atoms->positions[i][COLUMNS[k]];
      work += strain * virial[k];
      size += fabs(virial[k]);
    }
    check_slope(energy_slope(test, atoms, &rate), trial == 0 ? by_volume : work, size);
  }
}

enum { NO_VIRIAL, WITH_VIRIAL };

static void check_field(pt_context *ctx, const char *commands, int virial) {
  bench test = {ctx, .data_path = test_file(ctx)};
  snprintf(test.script, sizeof test.script,
           "clear\n atom_style full\n read_data '%s'\n special_bonds lj/coul 1 1 1\n %s\n"
           "thermo_style custom pe press pxx\n thermo_modify norm no\n run 0\n",
           test.data_path, commands);
  MUST(pt_md_create(ctx, &PT_MD_OPTIONS(.host_share = ctx->devices > 1 ? 0.3 : 0), &test.md));
  const sample samples[] = {random_sample(3, 0), random_sample(1, 0.2)};
  for (size_t k = 0; k < PT_COUNT_OF(samples); k++) {
    check_forces(&test, &samples[k]);
    if (virial) check_virial(&test, &samples[k]);
  }
  pt_md_destroy(test.md);
}

TEST(lennard_jones_with_one_set_of_coefficients) {
  check_field(ctx, "pair_style lj/cut 2.5\n pair_coeff * * 1 1", WITH_VIRIAL);
}

TEST(lennard_jones_mixed_shifted_and_weighted) {
  check_field(ctx,
              "pair_style lj/cut 2.5\n pair_coeff 1 1 1 1\n pair_coeff 2 2 0.5 1.1\n"
              "pair_coeff 3 3 2 0.9\n pair_coeff 1 3 1.5 0.95 2.0\n pair_modify shift yes\n"
              "special_bonds lj 0 0.3 0.7",
              WITH_VIRIAL);
}

TEST(coulomb_with_weights_of_its_own) {
  check_field(ctx,
              "pair_style lj/cut/coul/cut 2.0 2.5\n pair_coeff * * 0.2 0.9\n"
              "pair_coeff 2 3 0.1 1 2.5 2.0\n special_bonds lj 0.2 0 1 coul 0 0.5 0.8",
              WITH_VIRIAL);
}

TEST(soft_pairs) {
  check_field(ctx,
              "pair_style soft 2.5\n pair_coeff * * 3\n pair_coeff 1 2 7 2.0\n"
              "special_bonds lj 0.5 0 0.25",
              WITH_VIRIAL);
}

TEST(harmonic_bonds) {
  check_field(ctx, "bond_style harmonic\n bond_coeff 1 30 1.0\n bond_coeff 2 10 1.4", WITH_VIRIAL);
}

TEST(fene_bonds) {
  check_field(ctx,
              "special_bonds fene\n bond_style fene\n bond_coeff 1 30 1.8 1 1\n"
              "bond_coeff 2 10 2.2 2 1",
              WITH_VIRIAL);
}

TEST(harmonic_angles) {
  check_field(ctx, "angle_style harmonic\n angle_coeff 1 20 109.5\n angle_coeff 2 5 180",
              WITH_VIRIAL);
}

TEST(cosine_angles) {
  check_field(ctx, "angle_style cosine\n angle_coeff 1 20\n angle_coeff 2 5", WITH_VIRIAL);
}

TEST(an_indenter_from_outside_and_from_inside) {
  check_field(ctx,
              "fix push all indent 10 sphere 0.3 3 0.5 1.6 units box\n fix_modify push energy yes",
              NO_VIRIAL);
  check_field(ctx,
              "group some type 1 3\n fix hold some indent 4 sphere 2 1 0.3 1.2 side in units box\n"
              "fix_modify hold energy yes",
              NO_VIRIAL);
}

TEST(an_added_force) {
  check_field(ctx,
              "group some type 2\n fix pull some addforce 1 -2 0.5\n fix_modify pull energy yes",
              NO_VIRIAL);
}

#define DENSITY_STEP 0.05
#define DISTANCE_STEP (2.5 / (KNOTS - 1))

static void write_embedding(FILE *file, double size) {
  for (int k = 0; k < KNOTS; k++) fprintf(file, "%.17g\n", -size * sqrt(0.1 + k * DENSITY_STEP));
}

/* It ends before the last intervals. As in lmp, pair_style eam drops a file's last knot, past which
 * a table keeps both its value and its slope. */
static void write_decay(FILE *file, double size, double power) {
  for (int k = 0; k < KNOTS; k++)
    fprintf(file, "%.17g\n", size * pow(fmax(1 - k / (KNOTS - 8.0), 0), power));
}

static void write_grids(FILE *file) {
  fprintf(file, "%d %.17g %d %.17g 2.5\n", KNOTS, DENSITY_STEP, KNOTS, DISTANCE_STEP);
}

static const char *write_single_element(pt_context *ctx, double size) {
  const char *path = test_file(ctx);
  if (ctx->rank != 0) return path;
  FILE *file = fopen(path, "w");
  REQUIRE(file);
  fputs("An invented metal\n1 1.0 1.0 sc\n", file);
  write_grids(file);
  write_embedding(file, size);
  write_decay(file, size, 2);
  write_decay(file, 3 / size, 3);
  fclose(file);
  return path;
}

/* An element has one density table under eam/alloy, and one for each element under eam/fs. */
static const char *write_two_elements(pt_context *ctx, int densities) {
  const char *path = test_file(ctx);
  if (ctx->rank != 0) return path;
  FILE *file = fopen(path, "w");
  REQUIRE(file);
  fputs("An invented alloy\n\n\n2 A B\n", file);
  write_grids(file);
  for (int element = 0; element < 2; element++) {
    fputs("1 1.0 1.0 sc\n", file);
    write_embedding(file, 2 + element);
    for (int k = 0; k < densities; k++) write_decay(file, 2 + element + 1.7 * k, 3 + element);
  }
  for (int pair = 0; pair < 3; pair++) write_decay(file, 5 + 3 * pair, 4);
  fclose(file);
  return path;
}

TEST(embedded_atoms_of_one_element_and_of_two_files) {
  char commands[SCRIPT_SIZE / 2];
  const char *first = write_single_element(ctx, 1), *second = write_single_element(ctx, 1.5);
  snprintf(commands, sizeof commands, "pair_style eam\n pair_coeff * * '%s'", first);
  check_field(ctx, commands, WITH_VIRIAL);
  snprintf(commands, sizeof commands, "pair_style eam\n pair_coeff * * '%s'\n pair_coeff 2 2 '%s'",
           first, second);
  check_field(ctx, commands, WITH_VIRIAL);
}

TEST(embedded_atoms_of_an_alloy) {
  char commands[SCRIPT_SIZE / 2];
  for (int densities = 1; densities <= 2; densities++) {
    snprintf(commands, sizeof commands, "pair_style eam/%s\n pair_coeff * * '%s' B A B",
             densities == 1 ? "alloy" : "fs", write_two_elements(ctx, densities));
    check_field(ctx, commands, WITH_VIRIAL);
  }
}
