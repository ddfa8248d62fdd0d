/* What a node's mechanisms share: each ion's concentrations, reversal potential and current.
 *
 * A mechanism keeps copies in its own columns. Where no quantity changes, as is usual for sodium
 * and potassium, those copies are all there is, and a step does nothing for the ion. */
#include <string.h>

#include "neuro/engine/draft.h"
#include "neuro/mechanisms/builtin.h"

enum {
  REVERSAL = 1 << PT_ION_REVERSAL,
  CONCENTRATIONS = 1 << PT_ION_INSIDE | 1 << PT_ION_OUTSIDE,
  CURRENT = 1 << PT_ION_CURRENT
};

/* One ion at one node. */
typedef struct {
  double values[PT_ION_QUANTITIES];
  double valence;
  int32_t cell, own_node;
  int32_t instance;           /* in the ion's group, if it has a placement */
  int read, written, watched; /* a bit for each quantity */
} site;

typedef struct {
  const char *name;
  site *sites; /* for each node of the block */
  const pt_group *group;
} ion;

/* NEURON's defaults. */
static const struct {
  const char *name;
  double values[PT_ION_QUANTITIES], valence;
} KNOWN[] = {{"na", {50, 10, 140}, 1},
             {"k", {-77, 54.4, 2.5}, 1},
             {"ca", {132.4579341637009, 5e-5, 2}, 2},
             {NULL, {0, 1, 1}}};

static size_t known_as(const char *name) {
  size_t k = 0;
  while (KNOWN[k].name && strcmp(KNOWN[k].name, name) != 0) k++;
  return k;
}

static ion *find_ion(const pt_draft *draft, const char *name) {
  ion *ions = draft->ions.items;
  for (int64_t k = 0; k < draft->ions.count; k++)
    if (strcmp(ions[k].name, name) == 0) return &ions[k];
  return NULL;
}

static bool starts_at_equilibrium(const site *s) {
  return ((s->read | s->written) & CONCENTRATIONS) && (s->read & REVERSAL) &&
         !(s->written & REVERSAL);
}

static bool stays_at_equilibrium(const site *s) {
  return starts_at_equilibrium(s) && (s->written & CONCENTRATIONS);
}

/* The quantities that the ion's group must keep up to date. */
static int changing(const site *s) {
  return (s->written & ~CURRENT) | (stays_at_equilibrium(s) ? REVERSAL : 0) |
         (s->written & (s->read | s->watched) & CURRENT);
}

/* RT/zF, in mV. */
static double nernst_slope(const pt_conditions *conditions, double valence) {
  const double gas = conditions->legacy_units ? 8.3134 : 8.31446261815324;
  const double faraday = conditions->legacy_units ? 96485.309 : 96485.33212331001;
  return 1000 * gas * (conditions->celsius + 273.15) / faraday / valence;
}

static void balance(const pt_draft *draft, site *s) {
  if (starts_at_equilibrium(s))
    s->values[PT_ION_REVERSAL] = pt_nernst(nernst_slope(&draft->model->conditions, s->valence),
                                           s->values[PT_ION_INSIDE], s->values[PT_ION_OUTSIDE]);
}

static pt_status note_use(pt_draft *draft, const pt_placement *placement,
                          const pt_variable *variable) {
  if (!find_ion(draft, variable->ion)) {
    ion added = {variable->ion};
    PT_PASS(PT_TAKE(&draft->scratch, added.sites, draft->block->node_count));
    PT_PASS(PT_APPEND(&draft->ions, added));
  }
  site *s = &find_ion(draft, variable->ion)->sites[placement->node];
  s->cell = placement->cell, s->own_node = placement->own_node;
  s->read |= variable->is_read << variable->quantity;
  s->written |= variable->is_written << variable->quantity;
  if (variable->valence != 0) s->valence = variable->valence;
  return PT_OK;
}

static site *site_named(const pt_draft *draft, const char *name, int32_t node, const ion **owner,
                        pt_ion_quantity *quantity) {
  for (int64_t k = 0; k < draft->ions.count; k++) {
    *owner = (const ion *)draft->ions.items + k;
    site *s = &(*owner)->sites[node];
    if ((s->read | s->written) && pt_names_ion_quantity(name, (*owner)->name, quantity)) return s;
  }
  return NULL;
}

static void note_probes(const pt_draft *draft) {
  const pt_block *block = draft->block;
  const pt_by_cell *index = &draft->blueprint->probes;
  for (int32_t c = 0; c < block->cell_count; c++)
    for (int64_t k = index->first[block->cells[c]]; k < index->first[block->cells[c] + 1]; k++) {
      const pt_probe *probe = (const pt_probe *)draft->model->probes.items + index->order[k];
      const char *name =
          ((const pt_recording *)draft->model->recordings.items)[probe->recording].variable;
      const ion *owner;
      pt_ion_quantity quantity;
      site *s = site_named(draft, name, block->position[block->first_node[c] + probe->node], &owner,
                           &quantity);
      if (s) s->watched |= 1 << quantity;
    }
}

/* As in NEURON, concentrations start from their defaults where one of them is written. */
static pt_status start_site(const pt_draft *draft, const char *name, site *s) {
  const pt_cell_kind *kind = pt_cell_of(draft->model, s->cell)->kind;
  const size_t known = known_as(name);
  int settled = s->written & CONCENTRATIONS ? CONCENTRATIONS : 0;
  memcpy(s->values, KNOWN[known].values, sizeof s->values);
  for (const pt_ion_setting *each =
           kind->membranes[kind->cable.nodes[s->own_node].region].ion_settings;
       each; each = each->next)
    if (!(settled & 1 << each->quantity) && strcmp(each->ion, name) == 0) {
      s->values[each->quantity] = each->value;
      settled |= 1 << each->quantity;
    }
  if (KNOWN[known].name) s->valence = KNOWN[known].valence;
  if (starts_at_equilibrium(s) && s->valence == 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "the ion '%s' has no VALENCE; give it one in a mechanism that uses it", name);
  balance(draft, s);
  return PT_OK;
}

static pt_status place_ion(pt_draft *draft, const ion *placed) {
  const pt_mechanism *general = NULL;
  pt_mechanism *mechanism;
  pt_insertion *insertion;
  PT_PASS(pt_builtin_find(&draft->block->arena, PT_ION, &draft->model->conditions,
                          draft->model->ctx->unit, &general));
  PT_PASS(PT_TAKE(&draft->block->arena, mechanism, 1));
  PT_PASS(PT_TAKE(&draft->scratch, insertion, 1));
  PT_PASS(PT_TAKE(&draft->scratch, insertion->row, PT_ION_COLUMNS));
  *mechanism = *general;
  mechanism->name = placed->name;
  insertion->mechanism = mechanism;
  for (int32_t node = 0, instances = 0; node < draft->block->node_count; node++) {
    site *s = &placed->sites[node];
    if (s->read | s->written) PT_PASS(start_site(draft, placed->name, s));
    if (!changing(s) && !s->watched) continue;
    const pt_placement placement = {insertion, NULL, node, s->cell, s->own_node, PT_STAGE_ION};
    s->instance = instances++;
    PT_PASS(PT_APPEND(&draft->placements, placement));
  }
  return PT_OK;
}

pt_status pt_place_ions(pt_draft *draft) {
  for (int64_t k = 0; k < draft->placements.count; k++) {
    const pt_placement *placement = (const pt_placement *)draft->placements.items + k;
    const pt_mechanism *mechanism = placement->insertion->mechanism;
    for (int c = PT_OWN_COLUMNS; c < mechanism->columns; c++)
      if (mechanism->variables[c].holds == PT_HOLDS_ION)
        PT_PASS(note_use(draft, placement, &mechanism->variables[c]));
  }
  note_probes(draft);
  for (int64_t k = 0; k < draft->ions.count; k++)
    PT_PASS(place_ion(draft, (const ion *)draft->ions.items + k));
  return PT_OK;
}

void pt_load_ions(const pt_draft *draft, const pt_placement *placement, double *row) {
  const pt_mechanism *mechanism = placement->insertion->mechanism;
  for (int c = PT_OWN_COLUMNS; c < mechanism->columns; c++) {
    const pt_variable *variable = &mechanism->variables[c];
    if (variable->holds == PT_HOLDS_ION)
      row[c] = find_ion(draft, variable->ion)->sites[placement->node].values[variable->quantity];
  }
}

void pt_store_ions(const pt_draft *draft, const pt_placement *placement, const double *row) {
  const pt_mechanism *mechanism = placement->insertion->mechanism;
  for (int c = PT_OWN_COLUMNS; c < mechanism->columns; c++) {
    const pt_variable *variable = &mechanism->variables[c];
    if (variable->holds != PT_HOLDS_ION || !variable->is_written ||
        variable->quantity == PT_ION_CURRENT)
      continue;
    site *s = &find_ion(draft, variable->ion)->sites[placement->node];
    s->values[variable->quantity] = row[c];
    balance(draft, s);
  }
}

static int64_t offset_of(const ion *owner, const site *s, int quantity) {
  return pt_offset_of(owner->group, PT_OWN_COLUMNS + quantity, s->instance);
}

static void fill_ion_group(const pt_draft *draft, const pt_group *group,
                           const pt_placement *placements) {
  ion *owner = find_ion(draft, group->mechanism->name);
  owner->group = group;
  for (int64_t i = 0; i < group->instances.count; i++) {
    const site *s = &owner->sites[placements[i].node];
    for (int quantity = 0; quantity < PT_ION_QUANTITIES; quantity++)
      draft->pool[offset_of(owner, s, quantity)] = s->values[quantity];
    if (stays_at_equilibrium(s))
      draft->pool[pt_offset_of(group, PT_ION_SLOPE, i)] =
          nernst_slope(&draft->model->conditions, s->valence);
  }
}

typedef struct {
  pt_list pulls, pushes, terms;
} links;

static pt_status link_column(const pt_draft *draft, const pt_group *group, int column,
                             const pt_placement *placements, links *l) {
  const pt_variable *variable = &group->mechanism->variables[column];
  const ion *owner = find_ion(draft, variable->ion);
  const bool is_current = variable->quantity == PT_ION_CURRENT;
  for (int64_t i = 0; i < group->instances.count; i++) {
    const site *s = &owner->sites[placements[i].node];
    if (!(changing(s) & 1 << variable->quantity)) continue;
    const pt_node *node = pt_node_of(draft, &placements[i]);
    const int64_t shared = offset_of(owner, s, (int)variable->quantity),
                  own = pt_offset_of(group, column, i);
    const pt_copy pull = {own, shared}, push = {shared, own};
    const pt_term term = {
        shared, own, group->mechanism->is_point && node->is_compartment ? 100 / node->area : 1};
    if (variable->is_read || !is_current) PT_PASS(PT_APPEND(&l->pulls, pull));
    if (variable->is_written)
      PT_PASS(is_current ? PT_APPEND(&l->terms, term) : PT_APPEND(&l->pushes, push));
  }
  return PT_OK;
}

static int compare_terms(const void *a, const void *b) {
  const pt_term *p = a, *q = b;
  return p->to != q->to ? PT_COMPARE(p->to, q->to) : PT_COMPARE(p->from, q->from);
}

pt_status pt_link_ions(pt_draft *draft) {
  pt_status status = PT_OK;
  pt_block *block = draft->block;
  const pt_placement *placements = draft->placements.items;
  links l = {0};
  for (int64_t k = 0; k < block->groups.count; k++) {
    pt_group *group = pt_group_of(block, k);
    if (group->is_ion) fill_ion_group(draft, group, placements);
    for (int c = PT_OWN_COLUMNS; c < group->mechanism->columns; c++)
      if (group->mechanism->variables[c].holds == PT_HOLDS_ION)
        PT_TRY(link_column(draft, group, c, placements, &l));
    PT_TRY(pt_pattern_create(&group->pulls, &block->place, &l.pulls, sizeof(pt_copy)));
    PT_TRY(pt_pattern_create(&group->pushes, &block->place, &l.pushes, sizeof(pt_copy)));
    placements += group->instances.count;
  }
  pt_list_sort(&l.terms, sizeof(pt_term), compare_terms);
  status = pt_pattern_create(&block->ion_currents, &block->place, &l.terms, sizeof(pt_term));
done:
  pt_list_free(&l.pulls);
  pt_list_free(&l.pushes);
  pt_list_free(&l.terms);
  return status;
}

int64_t pt_find_ion_quantity(const pt_draft *draft, const char *name, int32_t node) {
  const ion *owner;
  pt_ion_quantity quantity;
  const site *s = site_named(draft, name, node, &owner, &quantity);
  return s ? offset_of(owner, s, (int)quantity) : -1;
}
