#include "neuro/model/membrane.h"

#include <string.h>

pt_status pt_insertion_create(pt_arena *arena, pt_catalog *catalog, const char *name, bool is_point,
                              const char *path, int64_t line, pt_insertion **out) {
  const pt_mechanism *mechanism = NULL;
  const char *folder = pt_catalog_folder(catalog);
  PT_PASS(pt_catalog_find(catalog, name, &mechanism));
  if (!mechanism)
    return PT_REFUSE(path, line,
                     "the mechanism '%s' is unknown: it is not built in, and %s%s; name the folder "
                     "of its .mod file with --mechanisms",
                     name, folder ? "has no file in " : "mechanisms_dir is not given or not there",
                     folder ? folder : "");
  if (mechanism->is_point != is_point)
    return PT_REFUSE(path, line, "'%s' is %s point process; give %s", name, is_point ? "no" : "a",
                     is_point ? "a synapse" : "a mechanism with a SUFFIX");
  pt_insertion *insertion;
  PT_PASS(PT_TAKE(arena, insertion, 1));
  *insertion = (pt_insertion){mechanism, .path = path};
  PT_PASS(PT_TAKE(arena, insertion->row, mechanism->columns));
  for (int c = 0; c < mechanism->columns; c++) insertion->row[c] = mechanism->variables[c].start;
  *out = insertion;
  return PT_OK;
}

/* An element of an array has its index last, as in "x_name[2]". */
static bool is_suffixed_name(const char *name, const char *variable, const char *suffix) {
  const size_t stem = strcspn(variable, "["), suffix_length = strlen(suffix);
  return strncmp(name, variable, stem) == 0 && name[stem] == '_' &&
         strncmp(name + stem + 1, suffix, suffix_length) == 0 &&
         strcmp(name + stem + 1 + suffix_length, variable + stem) == 0;
}

int pt_column_named(const pt_mechanism *mechanism, const char *name, bool is_suffixed) {
  for (int c = PT_OWN_COLUMNS; c < mechanism->columns; c++) {
    const pt_variable *variable = &mechanism->variables[c];
    const bool is_own_current = variable->holds == PT_HOLDS_ION &&
                                variable->quantity == PT_ION_CURRENT && variable->is_written;
    if (variable->holds != PT_HOLDS_RANGE && !is_own_current) continue;
    if (is_suffixed ? is_suffixed_name(name, variable->name, mechanism->name)
                    : strcmp(name, variable->name) == 0)
      return c;
  }
  return -1;
}

bool pt_names_ion_quantity(const char *name, const char *ion, pt_ion_quantity *quantity) {
  const size_t length = strlen(ion);
  if (strlen(name) != length + 1) return false;
  const bool leads = strncmp(name, ion, length) == 0, follows = strcmp(name + 1, ion) == 0;
  if (leads && name[length] == 'i') *quantity = PT_ION_INSIDE;
  else if (leads && name[length] == 'o') *quantity = PT_ION_OUTSIDE;
  else if (follows && *name == 'e') *quantity = PT_ION_REVERSAL;
  else if (follows && *name == 'i') *quantity = PT_ION_CURRENT;
  else return false;
  return true;
}

pt_status pt_membrane_insert(pt_arena *arena, pt_catalog *catalog, pt_membrane *membrane,
                             const char *name, const char *path, int64_t line) {
  if (strcmp(name, "pas") == 0) {
    membrane->has_leak = true;
    return PT_OK;
  }
  pt_insertion **end = &membrane->insertions;
  for (; *end; end = &(*end)->next)
    if (strcmp((*end)->mechanism->name, name) == 0) return PT_OK;
  return pt_insertion_create(arena, catalog, name, false, path, line, end);
}

pt_status pt_membrane_set_ion(pt_arena *arena, pt_membrane *membrane, const char *ion,
                              pt_ion_quantity quantity, double value) {
  pt_ion_setting *setting;
  PT_PASS(PT_TAKE(arena, setting, 1));
  *setting = (pt_ion_setting){ion, quantity, value, membrane->ion_settings};
  membrane->ion_settings = setting;
  return PT_OK;
}

static double *find_parameter(pt_membrane *membrane, const char *name) {
  if (membrane->has_leak && strcmp(name, "g_pas") == 0) return &membrane->leak;
  if (membrane->has_leak && strcmp(name, "e_pas") == 0) return &membrane->leak_reversal;
  for (const pt_insertion *each = membrane->insertions; each; each = each->next) {
    const int column = pt_column_named(each->mechanism, name, true);
    if (column >= 0) return &each->row[column];
  }
  return NULL;
}

static pt_status set_ion_by_name(pt_arena *arena, pt_membrane *membrane, const char *name,
                                 double value) {
  for (const pt_insertion *each = membrane->insertions; each; each = each->next)
    for (int c = PT_OWN_COLUMNS; c < each->mechanism->columns; c++) {
      const pt_variable *variable = &each->mechanism->variables[c];
      pt_ion_quantity quantity;
      if (variable->holds == PT_HOLDS_ION && pt_names_ion_quantity(name, variable->ion, &quantity))
        return pt_membrane_set_ion(arena, membrane, variable->ion, quantity, value);
    }
  return PT_FAIL(PT_ERR_INPUT,
                 "'%s' is no RANGE variable of a mechanism in this section; check its name", name);
}

pt_status pt_membrane_set(pt_arena *arena, pt_membrane *membrane, const char *name, double value) {
  const bool is_resistivity = strcmp(name, "Ra") == 0, is_capacitance = strcmp(name, "cm") == 0;
  if ((is_resistivity && value <= 0) || (is_capacitance && value < 0))
    return PT_FAIL(PT_ERR_INPUT, "%s cannot be %g; give a positive number", name, value);
  double *parameter = find_parameter(membrane, name);
  if (is_resistivity) membrane->resistivity = value;
  else if (is_capacitance) membrane->capacitance = value;
  else if (parameter) *parameter = value;
  else return set_ion_by_name(arena, membrane, name, value);
  return PT_OK;
}
