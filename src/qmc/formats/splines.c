/* Spline orbitals from an ESHDF file: which of its states are filled, and their table. */
#include <math.h>
#include <string.h>

#include "base/integers.h"
#include "base/log.h"
#include "comm/collective.h"
#include "io/hdf5.h"
#include "qmc/formats/reader.h"
#include "qmc/model/spline_table.h"

#if PT_HAVE_FFTW
enum { MOST_K_POINTS = 1 << 16, NAME_SIZE = 128 };
#define SAME_TURN 1e-6
#define SAME_ENERGY 1e-6

typedef struct {
  double energy;
  int32_t k_point, band;
  qmc_bloch_state bloch;
} state;

/* One determinant's use of a file. */
typedef struct {
  pt_markup *markup;
  const pt_tree *collection;
  pt_h5 file;
  int64_t spin, k_point_count;
  double tiles[3][3];
  double (*k_points)[3], (*twists)[3]; /* reduced: in the primitive cell, and in the whole one */
  qmc_wave_list waves;
  pt_list states; /* the filled ones, in the end */
} source;

static double off_whole(double x) { return fabs(x - round(x)); }

/* Whether a + factor b is whole. */
static bool is_whole(const double a[3], double factor, const double b[3]) {
  for (int x = 0; x < 3; x++)
    if (!(off_whole(a[x] + factor * b[x]) < SAME_TURN)) return false;
  return true;
}

/* The primitive cell is taken from the simulation's, so that orbitals are exactly periodic. */
static void read_tiling(const qmc_reader *r, source *s, qmc_splines *set) {
  pt_markup *m = s->markup;
  double primitive[3][3] = {0}, duals[3][3];
  for (int a = 0; a < 3; a++) s->tiles[a][a] = 1;
  pt_markup_numbers(m, pt_attribute(s->collection, "tilematrix"), 9, *s->tiles);
  PT_MARKUP_TRY(m, pt_h5_read_numbers(&s->file, "supercell/primitive_vectors", 9, *primitive));
  pt_qmc_duals_of(r->lattice, duals);
  for (int k = 0; k < 9; k++) {
    const int a = k / 3, x = k % 3;
    const double *row = s->tiles[a], *given = &r->lattice[3L * a];
    const double tiled =
        qmc_dot(row, (double[]){primitive[0][x], primitive[1][x], primitive[2][x]});
    if (off_whole(row[x]) > 0 || !(fabs(tiled - given[x]) < 1e-4 * sqrt(qmc_dot(given, given))))
      PT_MARKUP_REFUSE(
          m, s->collection,
          "the lattice is not a whole tilematrix times the cell of %s; mend one of them",
          s->file.path);
    for (int b = 0; b < 3; b++) set->duals[b][x] += row[b] * duals[a][x];
  }
}

static bool is_at_a_site(const qmc_splines *set, const double at[3], const double *sites,
                         int64_t count) {
  for (const double *site = sites; site < sites + 3 * count; site += 3) {
    double furthest = 0;
    for (int a = 0; a < 3; a++)
      furthest =
          fmax(furthest, off_whole(qmc_dot(set->duals[a], at) - qmc_dot(set->duals[a], site)));
    if (furthest < 1e-3) return true;
  }
  return false;
}

/* In the arena. */
static double *read_triples(source *s, const char *name, int64_t *count) {
  pt_h5_shape shape = {0};
  double *numbers = NULL;
  PT_MARKUP_TRY(s->markup, pt_h5_shape_of(&s->file, name, &shape));
  *count = shape.lengths[0];
  if (PT_MARKUP_TAKE(s->markup, numbers, 3 * *count))
    PT_MARKUP_TRY(s->markup, pt_h5_read_numbers(&s->file, name, 3 * *count, numbers));
  return numbers;
}

static void check_ions(const qmc_system *system, source *s, const qmc_splines *set) {
  pt_markup *m = s->markup;
  if (!system->ions || pt_markup_flag(m, pt_attribute(s->collection, "skip_checks"), false)) return;
  int64_t count = 0;
  const double *sites = read_triples(s, "atoms/positions", &count);
  for (int64_t ion = 0; ion < system->ions && pt_markup_ok(m); ion++) {
    const double *at = &system->ion_positions[3 * ion];
    if (!is_at_a_site(set, at, sites, count))
      PT_MARKUP_REFUSE(m, s->collection,
                       "%s has no atom where the ion at %g %g %g is; give its positions, or "
                       "skip_checks=\"yes\"",
                       s->file.path, at[0], at[1], at[2]);
  }
}

static void read_mesh(source *s, qmc_splines *set) {
  pt_markup *m = s->markup;
  double mesh[3] = {0};
  const double factor = pt_markup_positive(m, pt_attribute(s->collection, "meshfactor"), 1);
  s->waves.indices = read_triples(s, "electrons/kpoint_0/gvectors", &s->waves.count);
  if (pt_markup_ok(m) && pt_h5_has(&s->file, "electrons/mesh"))
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&s->file, "electrons/mesh", 3, mesh));
  else PT_MARKUP_TRY(m, pt_placed_at(s->collection, pt_qmc_choose_mesh(s->waves, factor, mesh)));
  for (int a = 0; a < 3 && pt_markup_ok(m); a++) {
    if (mesh[a] >= 1 && mesh[a] <= QMC_LONGEST_MESH) set->mesh[a] = (int32_t)mesh[a];
    else PT_MARKUP_TRY(m, pt_h5_refuse_damage(&s->file, "electrons/mesh"));
  }
  pt_qmc_splines_measure(set);
}

static void read_k_points(source *s) {
  pt_markup *m = s->markup;
  PT_MARKUP_TRY(m, pt_h5_read_count(&s->file, "electrons/number_of_kpoints", 1, MOST_K_POINTS,
                                    &s->k_point_count));
  PT_MARKUP_TRY(m, PT_TAKE(m->arena, s->k_points, s->k_point_count));
  PT_MARKUP_TRY(m, PT_TAKE(m->arena, s->twists, s->k_point_count));
  for (int64_t k = 0; k < s->k_point_count && pt_markup_ok(m); k++) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "electrons/kpoint_%" PRId64 "/reduced_k", k);
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&s->file, name, 3, s->k_points[k]));
    for (int a = 0; a < 3; a++) s->twists[k][a] = qmc_dot(s->tiles[a], s->k_points[k]);
  }
}

static const double *numbered_twist(const source *s, int64_t number) {
  for (int64_t k = 0; k < s->k_point_count; k++) {
    int64_t first = 0;
    while (first < k && !is_whole(s->twists[first], -1, s->twists[k])) first++;
    if (first == k && number-- == 0) return s->twists[k];
  }
  return NULL;
}

static void choose_twist(const source *s, double twist[3]) {
  pt_markup *m = s->markup;
  const pt_tree *value = pt_attribute(s->collection, "twist");
  const int64_t number =
      pt_markup_count(m, pt_attribute(s->collection, "twistnum"), -1, INT32_MAX, -1);
  pt_markup_numbers(m, value, 3, twist);
  if (!value && number >= 0 && pt_markup_ok(m)) {
    const double *found = numbered_twist(s, number);
    if (found) memcpy(twist, found, 3 * sizeof *twist);
    else
      PT_MARKUP_REFUSE(m, s->collection, "%s has no twistnum %" PRId64 "; give a lower one",
                       s->file.path, number);
  }
  if (!is_whole(twist, 1, twist))
    PT_MARKUP_REFUSE(m, s->collection,
                     "the twist %g %g %g makes the orbitals complex, which is not supported; give "
                     "one of 0s and 0.5s",
                     twist[0], twist[1], twist[2]);
}

static void add_bands(source *s, int32_t k) {
  pt_markup *m = s->markup;
  char name[NAME_SIZE];
  pt_h5_shape shape = {0};
  double *energies = NULL, *turns = s->k_points[k];
  snprintf(name, sizeof name, "electrons/kpoint_%d/spin_%" PRId64 "/eigenvalues", k, s->spin);
  PT_MARKUP_TRY(m, pt_h5_shape_of(&s->file, name, &shape));
  if (PT_MARKUP_TAKE(m, energies, shape.lengths[0]))
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&s->file, name, shape.lengths[0], energies));
  const qmc_bloch_state bloch = {{turns[0], turns[1], turns[2]},
                                 is_whole(turns, 1, turns),
                                 .columns = qmc_dot(turns, turns) < SAME_TURN * SAME_TURN ? 1 : 2};
  for (int32_t band = 0; band < shape.lengths[0] && pt_markup_ok(m); band++) {
    const state found = {energies[band], k, band, bloch};
    PT_MARKUP_TRY(m, PT_APPEND(&s->states, found));
  }
}

/* Of the k-points k and -k, the first stands for both. */
static void list_states(source *s) {
  double twist[3] = {0}, duals[3][3];
  int64_t owned = 0;
  choose_twist(s, twist);
  for (int32_t k = 0; k < s->k_point_count && pt_markup_ok(s->markup); k++) {
    if (!is_whole(s->twists[k], -1, twist)) continue;
    int32_t partner = 0;
    while (partner < k && !is_whole(s->k_points[partner], 1, s->k_points[k])) partner++;
    if (partner == k) add_bands(s, k);
    owned++;
  }
  const double cells = fabs(pt_qmc_duals_of(*s->tiles, duals));
  if (fabs((double)owned - cells) > 0.5)
    PT_MARKUP_REFUSE(s->markup, s->collection,
                     "%s has %" PRId64 " k-points for the twist %g %g %g, and the tilematrix needs "
                     "%.0f; choose another twist, tilematrix or file",
                     s->file.path, owned, twist[0], twist[1], twist[2], cells);
}

static int compare_states(const void *first, const void *second) {
  const state *a = first, *b = second;
  if (a->energy != b->energy) return PT_COMPARE(a->energy, b->energy);
  return a->k_point != b->k_point ? a->k_point - b->k_point : a->band - b->band;
}

static void sort_states(const pt_list *list) {
  state *states = list->items;
  pt_list_sort(list, sizeof *states, compare_states);
  for (int64_t k = 1; k < list->count; k++)
    if (states[k].energy - states[k - 1].energy < SAME_ENERGY)
      states[k].energy = states[k - 1].energy;
  pt_list_sort(list, sizeof *states, compare_states);
}

/* Gives its number among those of the set. Its twist becomes exactly real. */
static int32_t add_k_point(const qmc_reader *r, const double twist[3], qmc_splines *set) {
  double duals[3][3], *wave = &set->k_points[3L * set->k_point_count];
  pt_qmc_duals_of(r->lattice, duals);
  for (int k = 0; k < 9; k++) wave[k % 3] += round(2 * twist[k / 3]) / 2 * duals[k / 3][k % 3];
  return set->k_point_count++;
}

static void fill_bands(const qmc_reader *r, source *s, qmc_orbitals *orbitals) {
  pt_markup *m = s->markup;
  qmc_splines *set = &orbitals->splines;
  int32_t *numbers = NULL, filled = 0, used = 0; /* of the k-points, from 1 */
  PT_MARKUP_TRY(m, PT_TAKE(m->arena, set->bands, orbitals->count));
  PT_MARKUP_TRY(m, PT_TAKE(m->arena, set->k_points, 3L * orbitals->count));
  if (!PT_MARKUP_TAKE(m, numbers, s->k_point_count)) return;
  sort_states(&s->states);
  for (; used < s->states.count && filled < orbitals->count; used++) {
    state *next = (state *)s->states.items + used;
    if (next->bloch.columns == 2 && !numbers[next->k_point])
      numbers[next->k_point] = 1 + add_k_point(r, s->twists[next->k_point], set);
    next->bloch.column = set->columns;
    set->columns += next->bloch.columns;
    for (int part = 0; part < (next->bloch.is_real ? 1 : 2) && filled < orbitals->count; part++)
      set->bands[filled++] = (qmc_band){next->bloch.column, numbers[next->k_point] - 1, part};
  }
  s->states.count = used;
  if (filled < orbitals->count)
    PT_MARKUP_REFUSE(m, s->collection, "%s gives %d orbitals for %d electrons; compute more bands",
                     s->file.path, filled, orbitals->count);
}

static int64_t spin_of(pt_markup *m, const pt_tree *set) {
  const pt_tree *spin = pt_attribute(pt_markup_only(m, set, "occupation"), "spindataset");
  return pt_markup_count(m, spin ? spin : pt_attribute(set, "spindataset group"), 0, INT32_MAX, 0);
}

static void plan_table(const qmc_reader *r, source *s, qmc_orbitals *orbitals) {
  pt_markup *m = s->markup;
  int64_t spins = 0;
  const char *path = pt_qmc_file_named(m, s->collection);
  pt_markup_choice(m, pt_attribute(s->collection, "sort"), "1", 0);
  pt_markup_refuse_flags(m, s->collection, "truncate");
  PT_MARKUP_TRY(m, pt_h5_open_file(path, &s->file));
  PT_MARKUP_TRY(m, pt_h5_read_count(&s->file, "electrons/number_of_spins", 1, 2, &spins));
  if (s->spin >= spins)
    PT_MARKUP_REFUSE(m, s->collection, "%s has no spindataset %" PRId64 "; give a lower one", path,
                     s->spin);
  read_tiling(r, s, &orbitals->splines);
  check_ions(r->system, s, &orbitals->splines);
  read_mesh(s, &orbitals->splines);
  read_k_points(s);
  list_states(s);
  fill_bands(r, s, orbitals);
}

static pt_status fit_states(const source *s, const qmc_splines *set, FILE *log) {
  pt_progress progress = pt_progress_begin(log, pt_now());
  qmc_spline_fitter *fitter = NULL;
  double *coefficients = NULL;
  pt_status status;
  PT_TRY(pt_qmc_fitter_create(set, s->waves, &fitter));
  PT_TRY(PT_NEW(coefficients, 2 * s->waves.count));
  for (int64_t k = 0; k < s->states.count; k++) {
    const state *next = (const state *)s->states.items + k;
    pt_progress_tick(&progress, k, s->states.count, "fitting splines to", s->file.path);
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "electrons/kpoint_%d/spin_%" PRId64 "/state_%d/psi_g",
             next->k_point, s->spin, next->band);
    PT_TRY(pt_h5_read_numbers(&s->file, name, 2 * s->waves.count, coefficients));
    pt_qmc_fit(fitter, &next->bloch, coefficients);
  }
done:
  pt_progress_end(&progress);
  pt_free(coefficients);
  pt_qmc_fitter_destroy(fitter);
  return status;
}

static pt_status read_set(pt_context *ctx, const qmc_reader *r, int spin) {
  pt_markup *m = r->markup;
  qmc_orbitals *orbitals = &r->system->orbitals[spin];
  const qmc_orbital_source *given = r->orbitals;
  source s = {m, given[spin].collection, .spin = spin_of(m, given[spin].set)};
  if (spin && s.collection == given[0].collection && s.spin == spin_of(m, given[0].set) &&
      orbitals->count == r->system->orbitals[0].count) {
    *orbitals = r->system->orbitals[0];
    return m->status;
  }
  pt_node_memory *table = &r->input->tables[spin];
  pt_status status;
  plan_table(r, &s, orbitals);
  PT_TRY(pt_agree(ctx, m->status));
  PT_TRY(pt_node_memory_create(ctx, (size_t)qmc_table_size(&orbitals->splines) * sizeof(double),
                               table));
  orbitals->splines.table = table->data;
  PT_TRY(pt_agree(ctx, ctx->rank == 0 ? fit_states(&s, &orbitals->splines, ctx->log) : PT_OK));
  pt_node_memory_publish(ctx, table);
done:
  pt_list_free(&s.states);
  pt_h5_close(&s.file);
  return status;
}
#else
static pt_status read_set(pt_context *ctx, const qmc_reader *r, int spin) {
  (void)ctx;
  return PT_REFUSE_AT(r->orbitals[spin].collection,
                      "spline orbitals need FFTW, which this build lacks; install it and rebuild");
}
#endif

pt_status pt_qmc_read_splines(pt_context *ctx, qmc_reader *r) {
  for (int spin = 0; spin < QMC_SPINS; spin++)
    if (r->system->orbitals[spin].kind == QMC_SPLINES) PT_PASS(read_set(ctx, r, spin));
  return PT_OK;
}
