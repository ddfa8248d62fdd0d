/* Atomic orbitals: a basis set and coefficients, from XML or from HDF5. */
#include <string.h>

#include "io/hdf5.h"
#include "qmc/formats/reader.h"
#include "qmc/model/basis.h"

enum { MOST_MEMBERS = 1 << 16 };

static bool is_slater(pt_markup *m, const pt_tree *type, bool fallback) {
  return pt_markup_choice(m, type, "Gaussian Slater GTO STO", fallback) % 2;
}

/* What the groups of an element share. */
static qmc_basis_group read_style(qmc_reader *r, const pt_tree *set) {
  static const qmc_expansion EXPANSIONS[] = {QMC_AS_GAUSSIAN, QMC_AS_GAUSSIAN, QMC_AS_PYSCF,
                                             QMC_BY_RISING_M, QMC_ONE_M,       QMC_CARTESIAN};
  enum { NOT_SAID, SPHERICAL, CARTESIAN };
  pt_markup *m = r->markup;
  const int angular =
      pt_markup_choice(m, pt_attribute(set, "angular"), "default spherical cartesian", NOT_SAID);
  const int order = pt_markup_choice(m, pt_attribute(set, "expandYlm"),
                                     "gaussian yes pyscf natural no Gamess", 0);
  if (angular == NOT_SAID && EXPANSIONS[order] == QMC_AS_PYSCF)
    PT_MARKUP_REFUSE(m, set, "the order pyscf needs angular=\"spherical\"; add that");
  return (qmc_basis_group){pt_qmc_species_named(r, pt_markup_need(m, set, "elementType species")),
                           .expansion = angular == CARTESIAN ? QMC_CARTESIAN : EXPANSIONS[order],
                           .negates_odd_m = angular == NOT_SAID,
                           .is_normalised =
                               pt_markup_flag(m, pt_attribute(set, "normalized"), true)};
}

static int highest_l(const qmc_basis_group *style) {
  return style->expansion == QMC_CARTESIAN ? QMC_HIGHEST_CARTESIAN_L : QMC_HIGHEST_L;
}

static void read_group(pt_markup *m, const pt_tree *element, qmc_basis_group group,
                       pt_list *groups) {
  pt_markup_check(m, element, (pt_vocabulary){"rid n l m type", "radfunc"});
  group.l = (int32_t)pt_markup_count(m, pt_attribute(element, "l"), 0, highest_l(&group), 0);
  if (group.expansion == QMC_ONE_M)
    group.m = (int32_t)pt_markup_count(m, pt_attribute(element, "m"), -group.l, group.l, 0);
  qmc_radial *radials = NULL;
  PT_EACH_ELEMENT(radial, element, "radfunc") group.radial_count++;
  if (group.radial_count == 0) pt_markup_need(m, element, "radfunc");
  if (!PT_MARKUP_TAKE(m, radials, group.radial_count)) return;
  group.radials = radials;
  PT_EACH_ELEMENT(radial, element, "radfunc") {
    pt_markup_check(m, radial, (pt_vocabulary){"exponent alpha contraction c node n id"});
    *radials++ = (qmc_radial){
        pt_markup_positive(m, pt_markup_need(m, radial, "exponent alpha"), 1),
        pt_markup_real(m, pt_attribute(radial, "contraction c"), 1),
        (int32_t)pt_markup_count(m, pt_attribute(radial, "node n"), group.is_slater, 20, 1)};
  }
  PT_MARKUP_TRY(m, PT_APPEND(groups, group));
}

static bool has_groups(const pt_list *groups, int32_t species) {
  for (int64_t k = 0; k < groups->count; k++)
    if (((const qmc_basis_group *)groups->items)[k].species == species) return true;
  return false;
}

static const pt_tree *find_basis_set(pt_markup *m, qmc_orbital_source source) {
  const char *name = pt_attribute_text(source.set, "basisset", "LCAOBSet");
  PT_EACH_ELEMENT(set, source.collection, "basisset")
    if (strcmp(name, pt_attribute_text(set, "name", "")) == 0) return set;
  return pt_markup_need(m, source.collection, "basisset");
}

static void read_written_basis(qmc_reader *r, qmc_orbital_source source, pt_list *groups) {
  pt_markup *m = r->markup;
  const pt_tree *all = find_basis_set(m, source);
  pt_markup_check(m, all, (pt_vocabulary){"name keyword transform", "atomicBasisSet"});
  PT_EACH_ELEMENT(set, all, "atomicBasisSet") {
    pt_markup_check(m, set,
                    (pt_vocabulary){"name type elementType species angular expandYlm normalized",
                                    "grid basisGroup"});
    qmc_basis_group style = read_style(r, set);
    if (has_groups(groups, style.species))
      PT_MARKUP_REFUSE(m, set, "this species has an <atomicBasisSet> already; keep one");
    PT_EACH_ELEMENT(group, set, "basisGroup") {
      const pt_tree *type = pt_attribute(group, "type");
      style.is_slater = is_slater(m, type ? type : pt_attribute(set, "type"), false);
      read_group(m, group, style, groups);
    }
  }
}

/* A dataset of one text, as the attribute that XML would have. */
static void add_stored_text(pt_markup *m, const pt_h5 *group, const char *name, pt_tree *element) {
  pt_tree *attribute = NULL;
  if (!pt_markup_ok(m) || !pt_h5_has(group, name) || !PT_MARKUP_TAKE(m, attribute, 1)) return;
  *attribute = (pt_tree){PT_TEXT, name, "", .next = element->first, .path = group->path};
  element->first = attribute;
  PT_MARKUP_TRY(m, pt_h5_read(group, name, PT_H5_TEXTS, (pt_h5_selection){0, 1}, m->arena,
                              (void *)&attribute->text));
}

static void open_numbered(pt_markup *m, const pt_h5 *parent, const char *stem, int64_t number,
                          pt_h5 *group) {
  char name[64];
  snprintf(name, sizeof name, "%s%" PRId64, stem, number);
  PT_MARKUP_TRY(m, pt_h5_open(parent, name, group));
}

static void read_stored_group(pt_markup *m, const pt_h5 *stored, qmc_basis_group group,
                              pt_list *groups) {
  int64_t l = 0;
  qmc_radial *radials = NULL;
  pt_tree texts = {PT_OBJECT};
  add_stored_text(m, stored, "type", &texts);
  group.is_slater = is_slater(m, texts.first, false);
  PT_MARKUP_TRY(m, pt_h5_read_count(stored, "l", 0, highest_l(&group), &l));
  if (group.is_slater || (l > 0 && group.expansion == QMC_ONE_M))
    PT_MARKUP_TRY(m, PT_REFUSE(stored->path, 0,
                               "%s: Slater functions and expandYlm no are not supported from HDF5; "
                               "give the basis in XML",
                               stored->name));
  PT_MARKUP_TRY(m, pt_h5_read_count(stored, "NbRadFunc", 1, MOST_MEMBERS, &group.radial_count));
  if (!PT_MARKUP_TAKE(m, radials, group.radial_count)) return;
  group.l = (int32_t)l, group.radials = radials;
  for (int64_t k = 0; k < group.radial_count; k++) {
    pt_h5 radial = {0};
    radials[k].node = 1;
    open_numbered(m, stored, "radfunctions/DataRad", k, &radial);
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&radial, "exponent", 1, &radials[k].exponent));
    PT_MARKUP_TRY(m, pt_h5_read_numbers(&radial, "contraction", 1, &radials[k].contraction));
    if (radials[k].exponent <= 0)
      PT_MARKUP_TRY(m, PT_REFUSE(stored->path, 0, "%s/exponent is not positive; check the file",
                                 radial.name));
    pt_h5_close(&radial);
  }
  PT_MARKUP_TRY(m, PT_APPEND(groups, group));
}

static void read_stored_element(qmc_reader *r, const pt_h5 *set, pt_list *groups) {
  static const char *const TEXTS[] = {"elementType", "angular", "expandYlm", "normalized", NULL};
  pt_markup *m = r->markup;
  pt_tree texts = {PT_OBJECT, "atomicBasisSet", .path = set->path};
  int64_t count = 0;
  for (const char *const *name = TEXTS; *name; name++) add_stored_text(m, set, *name, &texts);
  const qmc_basis_group style = read_style(r, &texts);
  if (has_groups(groups, style.species)) return; /* some converters write a set for each ion */
  PT_MARKUP_TRY(m, pt_h5_read_count(set, "NbBasisGroups", 0, MOST_MEMBERS, &count));
  for (int64_t k = 0; k < count; k++) {
    pt_h5 group = {0};
    open_numbered(m, set, "basisGroup", k, &group);
    read_stored_group(m, &group, style, groups);
    pt_h5_close(&group);
  }
}

static void read_stored_basis(qmc_reader *r, const pt_h5 *file, pt_list *groups) {
  int64_t count = 0;
  PT_MARKUP_TRY(r->markup, pt_h5_read_count(file, "basisset/NbElements", 1, MOST_MEMBERS, &count));
  for (int64_t k = 0; k < count; k++) {
    pt_h5 set = {0};
    open_numbered(r->markup, file, "basisset/atomicBasisSet", k, &set);
    if (pt_markup_ok(r->markup)) read_stored_element(r, &set, groups);
    pt_h5_close(&set);
  }
}

static const double *read_stored_rows(pt_markup *m, const pt_h5 *file, const pt_tree *element,
                                      int64_t rows, int64_t size) {
  char name[64], imaginary[80];
  double *numbers = NULL;
  snprintf(name, sizeof name, "Super_Twist/eigenset_%" PRId64,
           pt_markup_count(m, pt_attribute(element, "spindataset"), 0, INT32_MAX, 0));
  snprintf(imaginary, sizeof imaginary, "%s_imag", name);
  if (pt_h5_has(file, imaginary))
    PT_MARKUP_REFUSE(m, element,
                     "%s has complex coefficients, which are not supported; make real ones",
                     file->path);
  if (PT_MARKUP_TAKE(m, numbers, rows * size))
    PT_MARKUP_TRY(m, pt_h5_read_rows(file, name, 0, rows, rows * size, numbers));
  return numbers;
}

static const double *read_written_rows(pt_markup *m, const pt_tree *element, int64_t rows,
                                       int64_t size) {
  int64_t count = 0;
  const double *numbers = pt_markup_list(m, element, &count);
  if (count % size || count < rows * size)
    PT_MARKUP_REFUSE(m, element,
                     "there are %" PRId64 " coefficients; give %" PRId64
                     " rows or more, of %" PRId64 " basis functions each",
                     count, rows, size);
  return numbers;
}

static void combine(qmc_reader *r, qmc_orbital_source source, const pt_h5 *file,
                    const pt_list *groups, qmc_orbitals *orbitals) {
  pt_markup *m = r->markup;
  const qmc_basis basis = {groups->count, groups->items, r->ion_order};
  const int64_t size = pt_qmc_basis_size(r->system, &basis);
  for (int32_t k = 0; k < r->system->species_count; k++)
    if (!has_groups(groups, k))
      PT_MARKUP_REFUSE(m, source.collection, "the species '%s' has no basis functions; add them",
                       pt_attribute_text(r->species_groups[k], "name", ""));
  if (size < orbitals->count)
    PT_MARKUP_REFUSE(m, source.collection,
                     "%" PRId64 " basis functions are too few for %d electrons; add some", size,
                     orbitals->count);
  const pt_tree *element = pt_markup_only(m, source.set, "coefficient coefficients");
  pt_markup_check(m, element, (pt_vocabulary){"id type size spindataset"});
  if (!pt_markup_ok(m)) return;
  const double *rows = !element ? NULL
                       : file   ? read_stored_rows(m, file, element, orbitals->count, size)
                                : read_written_rows(m, element, orbitals->count, size);
  PT_MARKUP_TRY(m, pt_placed_at(source.set, pt_qmc_atomic_orbitals(m->arena, r->system, &basis,
                                                                   rows, orbitals)));
}

void pt_qmc_read_atomic(qmc_reader *r, qmc_orbital_source source, qmc_orbitals *orbitals) {
  pt_markup *m = r->markup;
  const char *path =
      pt_attribute(source.collection, "href") ? pt_qmc_file_named(m, source.collection) : NULL;
  pt_list groups = {0};
  pt_h5 file = {0};
  if (!path) read_written_basis(r, source, &groups);
  else if (PT_MARKUP_DO(m, pt_h5_open_file(path, &file))) read_stored_basis(r, &file, &groups);
  if (pt_markup_ok(m)) combine(r, source, path ? &file : NULL, &groups, orbitals);
  pt_h5_close(&file);
  pt_list_free(&groups);
}
