/* The part of NeuroML in which the Allen Institute exports its cells' membranes. */
#include <string.h>

#include "base/number.h"
#include "io/tree.h"
#include "neuro/formats/cell_files.h"

typedef struct {
  pt_model *model;
  pt_cell_kind *kind;
  pt_arena scratch;
} reading;

/* BMTK drops the unit, so any other than NEURON's would be misread there. */
static pt_status get_quantity(const pt_tree *element, const char *name, const char *unit,
                              double *value) {
  pt_tree *attribute;
  PT_PASS(pt_tree_need(element, name, PT_TEXT, &attribute));
  char number[64];
  size_t length = strlen(attribute->text);
  if (length >= strlen(unit) && strcmp(attribute->text + length - strlen(unit), unit) == 0)
    length -= strlen(unit);
  snprintf(number, sizeof number, "%.*s", (int)length, attribute->text);
  if (length < sizeof number && pt_parse_finite(number, value)) return PT_OK;
  return PT_REFUSE_AT(attribute, "%s is '%.40s'; give a number, with no unit or with %s", name,
                      attribute->text, unit);
}

static pt_status set(reading *r, pt_membrane *membrane, const char *variable,
                     const pt_tree *element, const char *name, const char *unit) {
  double value;
  PT_PASS(get_quantity(element, name, unit, &value));
  return pt_placed_at(element, pt_membrane_set(&r->model->arena, membrane, variable, value));
}

static pt_status read_channel(reading *r, pt_membrane *membrane, const pt_tree *element) {
  pt_tree *id, *channel;
  PT_PASS(pt_tree_allow(element, "id segmentGroup ion ionChannel erev condDensity"));
  PT_PASS(pt_tree_need(element, "id", PT_TEXT, &id));
  PT_PASS(pt_tree_need(element, "ionChannel", PT_TEXT, &channel));
  PT_PASS(pt_membrane_insert(&r->model->arena, r->model->catalog, membrane, channel->text,
                             element->path, element->line));
  const bool is_leak = strcmp(channel->text, "pas") == 0;
  PT_PASS(set(r, membrane, is_leak ? "g_pas" : id->text, element, "condDensity", "S_per_cm2"));
  if (is_leak) return set(r, membrane, "e_pas", element, "erev", "mV");

  pt_tree *ion;
  double reversal;
  PT_PASS(pt_tree_optional(element, "ion", PT_TEXT, &ion));
  if (!ion || !pt_is_one_of(ion->text, "na k")) return PT_OK;
  PT_PASS(get_quantity(element, "erev", "mV", &reversal));
  return pt_membrane_set_ion(&r->model->arena, membrane, *ion->text == 'k' ? "k" : "na",
                             PT_ION_REVERSAL, reversal);
}

static pt_status read_concentration(reading *r, pt_membrane *membrane, const pt_tree *element) {
  pt_tree *id, *type;
  const char *gamma, *decay;
  PT_PASS(pt_tree_need(element, "id", PT_TEXT, &id));
  PT_PASS(pt_tree_need(element, "type", PT_TEXT, &type));
  PT_PASS(pt_membrane_insert(&r->model->arena, r->model->catalog, membrane, id->text, element->path,
                             element->line));
  PT_PASS(PT_PRINT(&r->scratch, gamma, "gamma_%s", type->text));
  PT_PASS(PT_PRINT(&r->scratch, decay, "decay_%s", type->text));
  PT_PASS(set(r, membrane, gamma, element, "gamma", "ms")); /* as some exports call it */
  return set(r, membrane, decay, element, "decay", "ms");
}

static pt_status read_property(reading *r, const pt_tree *element) {
  pt_tree *group;
  PT_PASS(pt_tree_optional(element, "segmentGroup", PT_TEXT, &group));
  const bool is_everywhere = !group || strcmp(group->text, "all") == 0;
  if (!is_everywhere && pt_region_named(group->text) == PT_REGIONS)
    return PT_REFUSE_AT(
        element, "there is no segmentGroup '%s'; give all, soma, axon, dend or apic", group->text);
  for (pt_region region = PT_SOMA; region < PT_REGIONS; region++) {
    pt_membrane *membrane = &r->kind->membranes[region];
    if (!pt_has_region(r->kind, region) ||
        !(is_everywhere || pt_region_named(group->text) == region))
      continue;
    if (strcmp(element->name, "resistivity") == 0)
      PT_PASS(set(r, membrane, "Ra", element, "value", "ohm_cm"));
    else if (strcmp(element->name, "specificCapacitance") == 0)
      PT_PASS(set(r, membrane, "cm", element, "value", "uF_per_cm2"));
    else if (strcmp(element->name, "concentrationModel") == 0)
      PT_PASS(read_concentration(r, membrane, element));
    else PT_PASS(read_channel(r, membrane, element));
  }
  return PT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the file, which its reader limits. */
static pt_status read_elements(reading *r, const pt_tree *parent) {
  PT_EACH_CHILD(element, parent) {
    if (element->kind != PT_OBJECT ||
        pt_is_one_of(element->name,
                     "notes annotation include species spikeThresh initMembPotential"))
      continue;
    if (pt_is_one_of(element->name,
                     "cell biophysicalProperties membraneProperties intracellularProperties"))
      PT_PASS(read_elements(r, element));
    else if (pt_is_one_of(element->name, "channelDensity channelDensityNernst specificCapacitance "
                                         "resistivity concentrationModel"))
      PT_PASS(read_property(r, element));
    else
      return PT_REFUSE_AT(element,
                          "the element '%s' is not supported; see the manual for those that are",
                          element->name);
  }
  return PT_OK;
}

pt_status pt_read_neuroml(pt_model *model, const char *path, pt_cell_kind *kind) {
  reading r = {model, kind};
  pt_tree *root;
  pt_status status = pt_read_xml(&r.scratch, path, &root);
  if (status == PT_OK && strcmp(root->name, "neuroml") != 0)
    status = PT_REFUSE_AT(root, "this is no NeuroML; start it with <neuroml>");
  if (status == PT_OK) status = read_elements(&r, root);
  pt_arena_free(&r.scratch);
  return status;
}
