#include "qmc/model/system.h"

#include "base/integers.h"

static int32_t spheres_meeting(const qmc_system *s, const qmc_species *own, int64_t ion) {
  int32_t count = 0;
  for (const qmc_species *other = s->species; other < s->species + s->species_count; other++)
    for (int64_t k = other->first; k < other->end && other->channel_end; k++)
      count +=
          pt_qmc_cell_distance(&s->cell, &s->ion_positions[3 * ion], &s->ion_positions[3 * k]) <
          1.001 * (own->cutoff + other->cutoff);
  return count;
}

/* The largest distance at which the shortest image matters. */
static double reach_of(const qmc_system *s) {
  double reach = s->cell.radius;
  for (int32_t k = 0; k < s->term_count; k++) reach = fmax(reach, s->terms[k].reach);
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++)
    reach = fmax(reach, fmax(kind->cutoff, kind->local.origin + kind->local.values.cutoff));
  return reach;
}

pt_status pt_qmc_system_finish(pt_arena *arena, qmc_system *s, bool ions_repel) {
  double *charges = NULL;
  PT_PASS(PT_TAKE(arena, charges, s->ions));
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++) {
    for (int32_t ion = kind->first; ion < kind->end; ion++) {
      charges[ion] = kind->charge;
      if (kind->channel_end)
        s->most_spheres = (int32_t)pt_max(s->most_spheres, spheres_meeting(s, kind, ion));
    }
  }
  s->is_nonlocal = s->most_spheres > 0;
  for (qmc_term *term = s->terms; term < s->terms + s->term_count; term++) {
    term->first = s->coefficient_count;
    s->coefficient_count += term->count;
    s->has_bodies[term->bodies] = true;
    pt_qmc_term_update(term);
  }
  const qmc_charges ions = {s->ions, s->ion_positions, charges};
  if (ions_repel) s->ion_energy = pt_qmc_coulomb_energy(&s->cell, &ions);
  pt_qmc_cell_limit(&s->cell, reach_of(s));
  if (s->cell.kind == QMC_OPEN || !(s->electrons_repel || s->ions_attract)) return PT_OK;
  return pt_qmc_ewald_create(arena, &s->cell, s->electrons, &ions, &s->ewald);
}

typedef struct {
  const pt_place *place;
  pt_list *buffers;
  pt_status status; /* sticky */
} mover;

static void *upload(mover *m, const void *items, int64_t count, size_t size) {
  if (m->status != PT_OK || !items) return NULL;
  pt_buffer buffer = {0};
  m->status = pt_buffer_create_from(&buffer, m->place, items, count, size);
  if (m->status == PT_OK) m->status = PT_APPEND(m->buffers, buffer);
  if (m->status != PT_OK) pt_buffer_destroy(&buffer);
  return buffer.data;
}

#define MOVE(m, pointer, count) ((pointer) = upload(m, pointer, count, sizeof *(pointer)))

static void move_cubic(mover *m, qmc_cubic *cubic) {
  MOVE(m, cubic->pieces, 4 * (cubic->intervals + 1L));
}

static void move_orbitals(mover *m, qmc_orbitals *o, int32_t species) {
  MOVE(m, o->plane_waves.waves, o->plane_waves.count);
  MOVE(m, o->atomic.elements, species);
  MOVE(m, o->atomic.primitives, o->atomic.primitive_count);
  MOVE(m, o->atomic.contractions, o->atomic.contraction_count);
  MOVE(m, o->atomic.shells, o->atomic.shell_count);
  MOVE(m, o->atomic.coefficients, (int64_t)o->count * o->atomic.functions);
  MOVE(m, o->splines.k_points, 3L * o->splines.k_point_count);
  MOVE(m, o->splines.bands, o->count);
  MOVE(m, o->splines.table, qmc_table_size(&o->splines));
}

/* `s` has its own lists of species and terms. */
static const qmc_system *move_system(mover *m, qmc_system *s) {
  for (qmc_species *kind = s->species; kind < s->species + s->species_count; kind++) {
    move_cubic(m, &kind->local.values);
    for (int32_t l = 0; l < kind->channel_end; l++) move_cubic(m, &kind->channels[l].values);
  }
  for (qmc_term *term = s->terms; term < s->terms + s->term_count; term++) {
    MOVE(m, term->coefficients, term->count);
    move_cubic(m, &term->spline);
  }
  qmc_splines *up = &s->orbitals[0].splines, *down = &s->orbitals[1].splines;
  const bool share_a_table = up->table == down->table;
  if (share_a_table) down->table = NULL;
  for (int spin = 0; spin < QMC_SPINS; spin++)
    move_orbitals(m, &s->orbitals[spin], s->species_count);
  if (share_a_table) down->table = up->table;
  MOVE(m, s->ion_positions, 3L * s->ions);
  MOVE(m, s->species, s->species_count);
  MOVE(m, s->terms, s->term_count);
  MOVE(m, s->ewald.rods, s->ewald.rod_count);
  MOVE(m, s->ewald.pairs, s->ewald.pair_count);
  return upload(m, s, 1, sizeof *s);
}

pt_status pt_qmc_system_copy(const qmc_system *system, const pt_place *place,
                             qmc_system_copy *copy) {
  pt_qmc_system_copy_destroy(copy);
  copy->system = system;
  if (!pt_is_device(place)) return PT_OK;
  pt_arena arena = {0};
  qmc_system draft = *system;
  mover m = {place, &copy->buffers, PT_TAKE(&arena, draft.species, draft.species_count)};
  if (m.status == PT_OK) m.status = PT_TAKE(&arena, draft.terms, draft.term_count);
  if (m.status == PT_OK) {
    for (int32_t k = 0; k < draft.species_count; k++) draft.species[k] = system->species[k];
    for (int32_t k = 0; k < draft.term_count; k++) draft.terms[k] = system->terms[k];
    copy->system = move_system(&m, &draft);
  }
  pt_arena_free(&arena);
  return m.status;
}

void pt_qmc_system_copy_destroy(qmc_system_copy *copy) {
  pt_buffer *buffers = copy->buffers.items;
  for (int64_t k = 0; k < copy->buffers.count; k++) pt_buffer_destroy(&buffers[k]);
  pt_list_free(&copy->buffers);
  copy->system = NULL;
}
