/* <simulationcell> and <particleset>. */
#include <math.h>
#include <string.h>

#include "qmc/formats/reader.h"

/* Further out, a position would have lost half of its digits. */
static const double FURTHEST = 1e8;
static const double NEAR_A_WALL = 3;

static bool is_periodic(pt_markup *m, const pt_tree *bconds) {
  if (!bconds || pt_span_is(pt_span_of(bconds->text), "p p p")) return true;
  if (!pt_span_is(pt_span_of(bconds->text), "n n n"))
    PT_MARKUP_REFUSE(m, bconds, "bconds '%.40s' is not supported; give p p p or n n n",
                     bconds->text);
  return false;
}

static void read_cube(qmc_reader *r, const pt_tree *cell, const pt_tree *rs) {
  pt_markup *m = r->markup;
  const pt_tree *count = pt_parameter(cell, "nparticles");
  if (!count) count = pt_markup_need(m, rs, "condition");
  const double n = (double)pt_markup_count(m, count, 1, INT32_MAX, 1);
  memset(r->lattice, 0, sizeof r->lattice);
  r->lattice[0] = r->lattice[4] = r->lattice[8] =
      pt_markup_positive(m, rs, 1) * cbrt(4 * M_PI * n / 3);
}

void pt_qmc_read_cell(qmc_reader *r, const pt_tree *cell) {
  pt_markup *m = r->markup;
  pt_markup_check(m, cell,
                  (pt_vocabulary){"name", NULL,
                                  "lattice scale rs nparticles bconds reciprocal LR_dim_cutoff "
                                  "LR_handler LR_tol"});
  const pt_tree *lattice = pt_parameter(cell, "lattice"), *rs = pt_parameter(cell, "rs");
  const pt_tree *bconds = pt_parameter(cell, "bconds");
  const bool repeats = is_periodic(m, bconds);
  r->has_lattice = lattice || rs;
  if (!r->has_lattice) {
    if (bconds && repeats) PT_MARKUP_REFUSE(m, bconds, "the cell has no size; give lattice or rs");
    return;
  }
  pt_markup_need_bohr(m, lattice);
  pt_markup_need_bohr(m, rs);
  pt_markup_numbers(m, lattice, 9, r->lattice);
  const double scale = pt_markup_positive(m, pt_parameter(cell, "scale"), 1);
  for (int k = 0; k < 9; k++) r->lattice[k] *= scale;
  if (rs) read_cube(r, cell, rs);
  qmc_cell made = {0};
  PT_MARKUP_TRY(m, pt_placed_at(rs ? rs : lattice, pt_qmc_cell_create(r->lattice, &made)));
  if (repeats) r->system->cell = made;
  else pt_qmc_duals_of(r->lattice, r->system->walls);
  r->system->has_walls = !repeats;
}

static const pt_tree *attrib_of(const pt_tree *parent, const char *name) {
  PT_EACH_ELEMENT(attrib, parent, "attrib")
    if (pt_word_index(pt_attribute_text(attrib, "name", ""), name) == 0) return attrib;
  return NULL;
}

static void check_attribs(pt_markup *m, const pt_tree *parent, const char *known) {
  PT_EACH_ELEMENT(attrib, parent, "attrib") {
    pt_markup_check(m, attrib, (pt_vocabulary){"name datatype condition units size"});
    pt_markup_choice(m, pt_markup_need(m, attrib, "name"), known, 0);
    if (attrib != attrib_of(parent, pt_attribute_text(attrib, "name", "")))
      PT_MARKUP_REFUSE(m, attrib, "this <attrib> repeats a name; keep one of each");
  }
}

static void read_positions(qmc_reader *r, const pt_tree *attrib, int64_t count, double *positions) {
  pt_markup *m = r->markup;
  pt_markup_need_bohr(m, attrib);
  pt_markup_numbers(m, attrib, 3 * count, positions);
  const bool is_reduced = pt_markup_count(m, pt_attribute(attrib, "condition"), 0, 1, 0);
  if (is_reduced && !r->has_lattice)
    PT_MARKUP_REFUSE(m, attrib, "reduced positions need a lattice; give one");
  for (double *at = positions; at < positions + 3 * count; at += 3) {
    const double u[] = {at[0], at[1], at[2]}, *rows = r->lattice;
    for (int c = 0; c < 3 && is_reduced; c++)
      at[c] = u[0] * rows[c] + u[1] * rows[3 + c] + u[2] * rows[6 + c];
    if (!(qmc_dot(at, at) < FURTHEST * FURTHEST))
      PT_MARKUP_REFUSE(m, attrib, "a position is over %g bohr away; bring it nearer", FURTHEST);
  }
}

/* A set as it was written. */
typedef struct {
  int32_t count, group_count;
  const pt_tree **groups;
  int32_t *group_of; /* each particle */
  double *positions; /* or NULL */
} particles;

static int32_t group_named(const pt_tree *const *groups, int32_t count, pt_span name) {
  for (int32_t k = 0; k < count; k++) {
    const char *own = pt_attribute_text(groups[k], "name", "");
    if (strlen(own) == (size_t)pt_span_length(name) && strncmp(own, name.begin, strlen(own)) == 0)
      return k;
  }
  return -1;
}

static int32_t size_of(pt_markup *m, const pt_tree *element) {
  return (int32_t)pt_markup_count(m, pt_attribute(element, "size"), 0, QMC_MOST_PARTICLES, 0);
}

static void read_groups(pt_markup *m, const pt_tree *set, particles *p) {
  int32_t groups = 0;
  PT_EACH_ELEMENT(group, set, "group") groups++;
  if (groups == 0 || groups > QMC_MOST_PARTICLES)
    PT_MARKUP_REFUSE(m, set, "the set has %d groups; give 1 to %d", groups, QMC_MOST_PARTICLES);
  if (!PT_MARKUP_TAKE(m, p->groups, groups)) return;
  PT_EACH_ELEMENT(group, set, "group") {
    pt_markup_check(
        m, group, (pt_vocabulary){"name size mass", "attrib", "charge mass valence atomicnumber"});
    check_attribs(m, group, "position");
    const pt_tree *name = pt_markup_need(m, group, "name");
    if (name && group_named(p->groups, p->group_count, pt_span_of(name->text)) >= 0)
      PT_MARKUP_REFUSE(m, group, "two groups are called '%s'; merge them", name->text);
    p->groups[p->group_count++] = group;
    p->count += size_of(m, group);
  }
  const int32_t declared = size_of(m, set);
  if (p->count && declared && p->count != declared)
    PT_MARKUP_REFUSE(m, set, "the set's size is %d, but its groups have %d; make them agree",
                     declared, p->count);
  if (p->count == 0) p->count = declared;
  if (p->count == 0 || p->count > QMC_MOST_PARTICLES)
    PT_MARKUP_REFUSE(m, set, "the set has %d particles; give a size from 1 to %d", p->count,
                     QMC_MOST_PARTICLES);
}

static void read_ids(pt_markup *m, const pt_tree *ids, const particles *p) {
  pt_span rest = pt_span_of(ids->text);
  for (int32_t k = 0; k <= p->count; k++) {
    const pt_span name = pt_take_word(&rest);
    if ((pt_span_length(name) == 0) != (k == p->count))
      PT_MARKUP_REFUSE(m, ids, "ionid does not have %d names; give one for each particle",
                       p->count);
    if (k == p->count) return;
    p->group_of[k] = group_named(p->groups, p->group_count, name);
    if (p->group_of[k] < 0)
      PT_MARKUP_REFUSE(m, ids, "ionid names " PT_QUOTE ", which is no group; add it",
                       PT_QUOTED(name));
  }
}

static void read_set(qmc_reader *r, const pt_tree *set, particles *p) {
  pt_markup *m = r->markup;
  pt_markup_refuse_flags(m, set, "spinor");
  pt_markup_check(
      m, set, (pt_vocabulary){"name size random randomsrc random_source spinor", "group attrib"});
  check_attribs(m, set, "position ionid");
  read_groups(m, set, p);
  if (!PT_MARKUP_TAKE(m, p->group_of, p->count) || !PT_MARKUP_TAKE(m, p->positions, 3L * p->count))
    return;
  int32_t sized = 0, placed = 0;
  for (int32_t g = 0; g < p->group_count; g++) {
    const int32_t size = p->group_count == 1 ? p->count : size_of(m, p->groups[g]);
    const pt_tree *own = attrib_of(p->groups[g], "position");
    if (own) read_positions(r, own, size, p->positions + 3L * sized), placed += size;
    for (int32_t k = 0; k < size; k++) p->group_of[sized++] = g;
  }
  const pt_tree *ids = attrib_of(set, "ionid"), *all = attrib_of(set, "position");
  if (ids) read_ids(m, ids, p);
  else if (sized < p->count)
    PT_MARKUP_REFUSE(m, set, "the particles belong to no group; give ionid, or the groups' sizes");
  if (placed && (all || placed < p->count))
    PT_MARKUP_REFUSE(
        m, set, "some positions are lacking or doubled; give them in each group, or for the set");
  if (all) read_positions(r, all, p->count, p->positions);
  else if (!placed) p->positions = NULL;
}

/* Gives the end of the group, among all particles sorted by group. */
static int32_t sort_group(const particles *p, int32_t group, int32_t first, double *sorted,
                          int32_t *order) {
  for (int32_t k = 0; k < p->count; k++) {
    if (p->group_of[k] != group) continue;
    if (p->positions) memcpy(&sorted[3L * first], &p->positions[3L * k], 3 * sizeof *sorted);
    if (order) order[k] = first;
    first++;
  }
  return first;
}

static void check_places(qmc_reader *r, const pt_tree *set) {
  const qmc_system *s = r->system;
  bool is_outside = false;
  for (int64_t i = 0; i < s->ions; i++) {
    const double *at = &s->ion_positions[3 * i];
    for (int a = 0; a < 3 && s->has_walls; a++)
      is_outside |= fabs(qmc_dot(at, s->walls[a]) - 0.5) >=
                    0.5 - NEAR_A_WALL * sqrt(qmc_dot(s->walls[a], s->walls[a]));
    for (int64_t j = 0; j < i; j++)
      if (pt_qmc_cell_distance(&s->cell, at, &s->ion_positions[3 * j]) < 1e-6)
        PT_MARKUP_REFUSE(r->markup, set, "two ions are at %g %g %g; remove one", at[0], at[1],
                         at[2]);
  }
  if (is_outside)
    pt_markup_warn(r->markup, set,
                   "an ion is not %g bohr inside the lattice, which with bconds n n n no electron "
                   "may leave; move the ions, or leave the lattice out",
                   NEAR_A_WALL);
}

void pt_qmc_read_ions(qmc_reader *r, const pt_tree *set) {
  pt_markup *m = r->markup;
  qmc_system *s = r->system;
  particles p = {0};
  read_set(r, set, &p);
  pt_markup_refuse_flags(m, set, "random");
  if (!p.positions)
    PT_MARKUP_REFUSE(m, set, "the ions have no positions; give an <attrib name=\"position\">");
  if (!PT_MARKUP_TAKE(m, s->species, p.group_count) || !PT_MARKUP_TAKE(m, r->ion_order, p.count) ||
      !PT_MARKUP_TAKE(m, s->ion_positions, 3L * p.count))
    return;
  r->ion_set = pt_attribute_text(set, "name", "");
  r->species_groups = p.groups;
  s->species_count = p.group_count;
  for (int32_t g = 0; g < p.group_count; g++) {
    s->species[g].first = s->ions;
    s->species[g].end = s->ions = sort_group(&p, g, s->ions, s->ion_positions, r->ion_order);
    const pt_tree *charge = pt_parameter(p.groups[g], "charge");
    s->species[g].charge = pt_markup_real(m, charge, 0);
    if (!charge) pt_markup_warn(m, p.groups[g], "these ions have no charge, so it is 0");
  }
  check_places(r, set);
}

void pt_qmc_read_electrons(qmc_reader *r, const pt_tree *set) {
  pt_markup *m = r->markup;
  qmc_system *s = r->system;
  particles p = {0};
  double *start = NULL;
  read_set(r, set, &p);
  if (p.group_count > QMC_SPINS)
    PT_MARKUP_REFUSE(m, set, "the electrons have %d groups; give up and down alone", p.group_count);
  if (!PT_MARKUP_TAKE(m, start, 3L * p.count)) return;
  r->electron_set = "e";
  s->electrons = p.count;
  for (int32_t spin = 0; spin < QMC_SPINS; spin++) {
    const pt_tree *group = spin < p.group_count ? p.groups[spin] : NULL;
    const pt_tree *mass = pt_parameter(group, "mass");
    r->spin_names[spin] = pt_attribute_text(group, "name", NULL);
    s->first[spin + 1] = sort_group(&p, spin, s->first[spin], start, NULL);
    s->inverse_masses[spin] =
        1 / pt_markup_positive(m, mass ? mass : pt_attribute(group, "mass"), 1);
    if (group && pt_markup_real(m, pt_parameter(group, "charge"), 0) != -1)
      PT_MARKUP_REFUSE(m, group, "only electrons are supported; give the group the charge -1");
  }
  if (p.positions && !pt_markup_flag(m, pt_attribute(set, "random"), false))
    r->input->start = start;
}

int32_t pt_qmc_species_named(qmc_reader *r, const pt_tree *name) {
  if (!name) return 0;
  const int32_t found =
      group_named(r->species_groups, r->system->species_count, pt_span_of(name->text));
  if (found >= 0) return found;
  PT_MARKUP_REFUSE(r->markup, name, "%s '%s' is no group of ions; name one", name->name,
                   name->text);
  return 0;
}

int32_t pt_qmc_spin_named(qmc_reader *r, const pt_tree *name) {
  for (int32_t spin = 0; spin < QMC_SPINS; spin++)
    if (!name || (r->spin_names[spin] && strcmp(name->text, r->spin_names[spin]) == 0)) return spin;
  PT_MARKUP_REFUSE(r->markup, name, "%s '%s' is no group of electrons; name one", name->name,
                   name->text);
  return 0;
}

bool pt_qmc_names_ions(qmc_reader *r, const pt_tree *name) {
  if (!name || strcmp(name->text, r->electron_set) == 0) return false;
  if (r->ion_set && strcmp(name->text, r->ion_set) == 0) return true;
  PT_MARKUP_REFUSE(r->markup, name, "%s '%s' is no <particleset>; name one", name->name,
                   name->text);
  return false;
}
