/* The Allen Institute's JSON files of fitted parameters, and those of IntFire1. */
#include <string.h>

#include "io/tree.h"
#include "neuro/formats/cell_files.h"

typedef struct {
  pt_model *model;
  pt_cell_kind *kind;
  bool is_perisomatic; /* then `passive` must give all values, since `genome` does not */
} fit;

/* Gives NULL for a region that the cell lacks. */
static pt_status find_membrane(const fit *f, const pt_tree *row, pt_membrane **membrane) {
  pt_tree *section;
  *membrane = NULL;
  PT_PASS(pt_tree_need(row, "section", PT_TEXT, &section));
  if (strcmp(section->text, "glob") == 0) {
    pt_warnings_add(&f->model->warnings, "%s: rows for the section 'glob' are skipped, as in BMTK",
                    row->path);
    return PT_OK;
  }
  const pt_region region = pt_region_named(section->text);
  if (region == PT_REGIONS)
    return PT_REFUSE_AT(section, "there is no section '%s'; give soma, axon, dend or apic",
                        section->text);
  if (pt_has_region(f->kind, region)) *membrane = &f->kind->membranes[region];
  return PT_OK;
}

/* Either may be NULL, for nothing to set. */
static pt_status set(const fit *f, pt_membrane *membrane, const char *name, const pt_tree *node) {
  double value = 0;
  if (node) PT_PASS(pt_tree_real(node, &value));
  return node && membrane
             ? pt_placed_at(node, pt_membrane_set(&f->model->arena, membrane, name, value))
             : PT_OK;
}

static pt_status first_row(const pt_tree *root, const char *name, pt_tree **row) {
  pt_tree *list;
  PT_PASS(pt_tree_need(root, name, PT_ARRAY, &list));
  *row = list->first;
  return *row && !(*row)->next
             ? PT_OK
             : PT_REFUSE_AT(list, "'%s' does not hold one object; give one", name);
}

static pt_status read_passive(const fit *f, const pt_tree *passive) {
  pt_tree *capacitances;
  bool has_capacitance[PT_REGIONS] = {0};
  PT_PASS(pt_tree_allow(passive, "ra cm e_pas"));
  if (f->is_perisomatic) PT_PASS(pt_tree_get_real(passive, "ra", &(double){NAN}));
  if (f->is_perisomatic) PT_PASS(pt_tree_get_real(passive, "e_pas", &(double){NAN}));
  for (pt_membrane *membrane = f->kind->membranes; membrane < f->kind->membranes + PT_REGIONS;
       membrane++) {
    membrane->has_leak = true;
    PT_PASS(set(f, membrane, "Ra", pt_tree_find(passive, "ra")));
    PT_PASS(set(f, membrane, "e_pas", pt_tree_find(passive, "e_pas")));
  }
  PT_PASS(pt_tree_optional(passive, "cm", PT_ARRAY, &capacitances));
  PT_EACH_CHILD(row, capacitances) {
    pt_membrane *membrane;

    PT_PASS(pt_tree_allow(row, "section cm"));
    PT_PASS(pt_tree_get_real(row, "cm", &(double){NAN}));
    PT_PASS(find_membrane(f, row, &membrane));
    PT_PASS(set(f, membrane, "cm", pt_tree_find(row, "cm")));
    if (membrane) has_capacitance[membrane - f->kind->membranes] = true;
  }
  for (pt_region region = PT_SOMA; f->is_perisomatic && region < PT_REGIONS; region++)
    if (!has_capacitance[region] && pt_has_region(f->kind, region))
      return PT_REFUSE_AT(passive, "there is no cm for the section %s; add it",
                          pt_region_name(region));
  return PT_OK;
}

static pt_status read_gene(const fit *f, const pt_tree *row) {
  pt_membrane *membrane;
  pt_tree *name, *mechanism;

  PT_PASS(pt_tree_allow(row, "section name value mechanism"));
  PT_PASS(find_membrane(f, row, &membrane));
  PT_PASS(pt_tree_need(row, "name", PT_TEXT, &name));
  PT_PASS(pt_tree_optional(row, "mechanism", PT_TEXT, &mechanism));
  PT_PASS(pt_tree_get_real(row, "value", &(double){NAN}));
  if (membrane && mechanism && *mechanism->text)
    PT_PASS(pt_membrane_insert(&f->model->arena, f->model->catalog, membrane, mechanism->text,
                               mechanism->path, mechanism->line));
  return set(f, membrane, name->text, pt_tree_find(row, "value"));
}

static pt_status read_reversals(const fit *f, const pt_tree *row) {
  pt_membrane *membrane;
  PT_PASS(pt_tree_allow(row, "section ena ek"));
  PT_PASS(find_membrane(f, row, &membrane));
  PT_EACH_CHILD(member, row) {
    double value;
    if (!membrane || strcmp(member->name, "section") == 0) continue;
    PT_PASS(pt_tree_real(member, &value));
    PT_PASS(pt_membrane_set_ion(&f->model->arena, membrane, member->name[1] == 'k' ? "k" : "na",
                                PT_ION_REVERSAL, value));
  }
  return PT_OK;
}

static pt_status read_fit(const fit *f, const pt_tree *root) {
  pt_tree *passive, *genome, *conditions, *reversals;
  PT_PASS(first_row(root, "passive", &passive));
  PT_PASS(read_passive(f, passive));
  PT_PASS(pt_tree_need(root, "genome", PT_ARRAY, &genome));
  PT_EACH_CHILD(row, genome) PT_PASS(read_gene(f, row));
  PT_PASS(first_row(root, "conditions", &conditions));
  PT_PASS(pt_tree_allow(conditions, "erev celsius v_init"));
  PT_PASS(pt_tree_optional(conditions, "erev", PT_ARRAY, &reversals));
  PT_EACH_CHILD(row, reversals) PT_PASS(read_reversals(f, row));
  return PT_OK;
}

pt_status pt_read_fit(pt_model *model, const char *path, bool is_perisomatic, pt_cell_kind *kind) {
  pt_arena scratch = {0};
  pt_tree *root;
  pt_status status = pt_read_json(&scratch, path, &root);
  if (status == PT_OK) status = read_fit(&(fit){model, kind, is_perisomatic}, root);
  pt_arena_free(&scratch);
  return status;
}

pt_status pt_read_intfire(const char *path, pt_cell_kind *kind) {
  pt_status status = PT_OK;
  pt_arena scratch = {0};
  pt_tree *root;
  double tau = NAN, refractory = NAN;
  PT_TRY(pt_read_json(&scratch, path, &root));
  PT_TRY(pt_tree_allow(root, "tau refrac type"));
  PT_TRY(pt_tree_get_real(root, "tau", &tau));
  PT_TRY(pt_tree_get_real(root, "refrac", &refractory));
  if (tau <= 0 || refractory < 0)
    PT_TRY(PT_REFUSE_AT(pt_tree_find(root, tau <= 0 ? "tau" : "refrac"),
                        "this time is not positive; give one that is, in seconds"));
  kind->tau = 1000 * tau;
  kind->refractory = 1000 * refractory;
done:
  pt_arena_free(&scratch);
  return status;
}
