/* <wavefunction>: which orbitals each determinant has. And the element again, for opt.xml. */
#include <string.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "io/writer.h"
#include "qmc/formats/input.h"
#include "qmc/formats/reader.h"
#include "qmc/model/plane_waves.h"

static const char COLLECTIONS[] = "sposet_collection sposet_builder determinantset";

static const char COLLECTION_ATTRIBUTES[] =
    "type name id href source key keyword transform cuspCorrection cuspInfo tilematrix twist "
    "twistnum meshfactor precision gpu gpusharing hybridrep sort version shell shell2 randomize "
    "PBCimages LR_dim_cutoff check_orb_norm skip_checks truncate buffer save_coefs spinor";

static void check_collection(pt_markup *m, const pt_tree *collection) {
  const bool is_older_form = strcmp(collection->name, "determinantset") == 0;
  pt_markup_refuse_flags(m, collection, "cuspCorrection hybridrep spinor");
  pt_markup_check(m, collection,
                  (pt_vocabulary){COLLECTION_ATTRIBUTES, is_older_form
                                                             ? "basisset sposet slaterdeterminant"
                                                             : "basisset sposet"});
}

/* Of a <sposet> or a <determinant>. */
static void check_set(pt_markup *m, const pt_tree *set) {
  const pt_tree *range =
      pt_attribute(set, "index_min index_max occ ecut energy_min energy_max indices energies");
  if (range) PT_MARKUP_REFUSE(m, range, "%s is not supported; give size alone", range->name);
  pt_markup_refuse_flags(m, set, "optimize cuspCorrection");
  pt_markup_check(m, set,
                  (pt_vocabulary){"name id size orbitals type sposet basisset twist cuspInfo spin "
                                  "spindataset group ref optimize cuspCorrection gpu",
                                  "occupation coefficient coefficients"});
  const pt_tree *occupation = pt_markup_only(m, set, "occupation");
  const pt_tree *mode = pt_attribute(occupation, "mode");
  if (mode && strcmp(mode->text, "ground") != 0)
    PT_MARKUP_REFUSE(m, mode, "the occupation mode '%s' is not supported; give ground", mode->text);
  pt_markup_check(m, occupation, (pt_vocabulary){"mode spindataset size"});
}

static qmc_orbital_source find_source(pt_markup *m, const pt_tree *wavefunction,
                                      const pt_tree *determinants, const pt_tree *determinant) {
  const pt_tree *reference = pt_attribute(determinant, "sposet");
  const char *name = reference ? reference->text : pt_attribute_text(determinant, "id", NULL);
  bool has_sets = false;
  PT_EACH_ELEMENT(collection, wavefunction, COLLECTIONS) {
    PT_EACH_ELEMENT(set, collection, "sposet") {
      if (name && strcmp(name, pt_attribute_text(set, "name id", "")) == 0)
        return (qmc_orbital_source){collection, set};
      has_sets = true;
    }
  }
  if (!reference && has_sets &&
      !pt_next_element(determinant->first, "coefficient coefficients occupation"))
    PT_MARKUP_REFUSE(m, determinant,
                     "the <determinant> names no <sposet>; give it the attribute sposet");
  if (reference) PT_MARKUP_REFUSE(m, reference, "there is no <sposet> called '%s'; add it", name);
  const pt_tree *only = pt_attribute(determinants, "type")
                            ? NULL
                            : pt_markup_only(m, wavefunction, "sposet_collection sposet_builder");
  return (qmc_orbital_source){only ? only : determinants, determinant};
}

static void read_plane_waves(qmc_reader *r, qmc_orbital_source source, qmc_orbitals *orbitals) {
  pt_markup *m = r->markup;
  const pt_tree *twist = pt_attribute(source.set, "twist");
  if (!twist) twist = pt_attribute(source.collection, "twist");
  double turns[3] = {0};
  pt_markup_numbers(m, twist, 3, turns);
  if (twist && qmc_dot(turns, turns) > 0)
    PT_MARKUP_REFUSE(m, twist,
                     "the twist %s makes plane waves complex, which is not supported; give 0 0 0",
                     twist->text);
  const pt_tree *number = pt_attribute(source.collection, "twistnum");
  if (pt_markup_count(m, number, -1, INT32_MAX, 0) > 0)
    PT_MARKUP_REFUSE(m, number, "plane waves have no twistnum but 0; leave it out");
  bool is_closed = true;
  PT_MARKUP_TRY(
      m, pt_qmc_plane_waves(m->arena, &r->system->cell, orbitals->count, orbitals, &is_closed));
  if (!is_closed)
    pt_markup_warn(m, source.set,
                   "%d plane waves leave a shell open, so QMCPACK may fill other ones",
                   orbitals->count);
}

static void read_orbitals(qmc_reader *r, qmc_orbital_source source, qmc_orbitals *orbitals) {
  static const qmc_orbital_kind KINDS[] = {QMC_PLANE_WAVES, QMC_PLANE_WAVES, QMC_PLANE_WAVES,
                                           QMC_ATOMIC,      QMC_ATOMIC,      QMC_SPLINES,
                                           QMC_SPLINES};
  pt_markup *m = r->markup;
  const pt_tree *type = pt_markup_need(m, source.collection, "type");
  orbitals->kind = KINDS[pt_markup_choice(
      m, type, "free heg electron-gas MO MolecularOrbital bspline einspline", 0)];
  const pt_tree *size = pt_attribute(source.set, "size orbitals");
  if (pt_markup_count(m, size, 0, INT32_MAX, INT32_MAX) < orbitals->count)
    PT_MARKUP_REFUSE(m, size, "%s orbitals are too few for %d electrons; raise the size",
                     size->text, orbitals->count);
  const bool is_open = r->system->cell.kind == QMC_OPEN;
  if (orbitals->kind == QMC_ATOMIC && !is_open)
    PT_MARKUP_REFUSE(
        m, source.collection,
        "periodic Gaussians and other atomic orbitals in a cell are not supported; use splines");
  if (orbitals->kind == QMC_SPLINES && !r->has_lattice)
    PT_MARKUP_REFUSE(m, source.collection,
                     "spline orbitals need a lattice; give a <simulationcell>");
  if (orbitals->kind == QMC_PLANE_WAVES && is_open)
    PT_MARKUP_REFUSE(m, source.collection,
                     "plane waves need a periodic cell; give a <simulationcell> with bconds p p p");
  if (orbitals->kind != QMC_PLANE_WAVES && pt_attribute(source.set, "twist"))
    PT_MARKUP_REFUSE(m, source.set, "a twist is not supported here; give it to <%s>",
                     source.collection->name);
  if (!pt_markup_ok(m)) return;
  if (orbitals->kind == QMC_PLANE_WAVES) read_plane_waves(r, source, orbitals);
  if (orbitals->kind == QMC_ATOMIC) pt_qmc_read_atomic(r, source, orbitals);
}

static void read_determinants(qmc_reader *r, const pt_tree *wavefunction) {
  pt_markup *m = r->markup;
  qmc_system *s = r->system;
  const pt_tree *determinants = pt_markup_need(m, wavefunction, "determinantset");
  const pt_tree *slater = pt_markup_need(m, determinants, "slaterdeterminant");
  pt_markup_refuse_flags(m, slater, "optimize");
  pt_markup_check(m, slater,
                  (pt_vocabulary){"optimize batch gpu delay_rank matrix_inverter", "determinant"});
  if (!slater || !pt_markup_ok(m)) return;
  pt_tree *determinant = pt_next_element(slater->first, "determinant");
  for (int spin = 0; spin < QMC_SPINS; spin++) {
    qmc_orbitals *orbitals = &s->orbitals[spin];
    orbitals->count = s->first[spin + 1] - s->first[spin];
    check_set(m, determinant);
    if (orbitals->count && !determinant)
      PT_MARKUP_REFUSE(m, slater, "the group '%s' has no <determinant>; add one",
                       r->spin_names[spin]);
    if (!determinant) return;
    if (orbitals->count) {
      r->orbitals[spin] = find_source(m, wavefunction, determinants, determinant);
      read_orbitals(r, r->orbitals[spin], orbitals);
    }
    determinant = pt_next_element(determinant->next, "determinant");
  }
  if (determinant)
    PT_MARKUP_REFUSE(m, determinant, "a third <determinant> has no group; remove it");
}

void pt_qmc_read_wavefunction(qmc_reader *r, pt_tree *wavefunction) {
  pt_markup *m = r->markup;
  r->input->wavefunction = wavefunction;
  pt_markup_check(m, wavefunction,
                  (pt_vocabulary){"name id target role tasking",
                                  "sposet_collection sposet_builder determinantset jastrow "
                                  "override_variational_parameters"});
  if (pt_qmc_names_ions(r, pt_attribute(wavefunction, "target")))
    PT_MARKUP_REFUSE(m, wavefunction, "only electrons can move; give target=\"e\"");
  PT_EACH_ELEMENT(collection, wavefunction, COLLECTIONS) {
    check_collection(m, collection);
    PT_EACH_ELEMENT(set, collection, "sposet") check_set(m, set);
  }
  pt_qmc_read_jastrows(r, wavefunction);
  read_determinants(r, wavefunction);
  const pt_tree *stored = pt_markup_only(m, wavefunction, "override_variational_parameters");
  pt_markup_check(m, stored, (pt_vocabulary){"href"});
  const char *path = pt_qmc_file_named(m, stored);
  if (path) pt_qmc_read_variables(r, path);
  /* opt.xml will have the values themselves. */
  for (pt_tree **link = &wavefunction->first; *link; link = &(*link)->next) {
    if (*link != stored) continue;
    *link = (*link)->next;
    break;
  }
}

static pt_status print_listing(qmc_input *input, const qmc_listing *listing) {
  enum { WIDTH = 26 };
  const double *values = &input->system.terms[listing->term].parameters[listing->first];
  char *text = NULL;
  PT_PASS(PT_TAKE(&input->arena, text, (int64_t)WIDTH * listing->count + 1));
  listing->element->text = text;
  for (int32_t k = 0; k < listing->count; k++)
    text += snprintf(text, WIDTH, "%s%.17g", k ? " " : "", values[k]);
  return PT_OK;
}

static pt_status print_wavefunction(qmc_input *input, pt_list *text) {
  static const char HEAD[] = "<?xml version=\"1.0\"?>";
  const qmc_listing *listings = input->listings.items;
  for (int64_t k = 0; k < input->listings.count; k++) PT_PASS(print_listing(input, &listings[k]));
  pt_tree alone = *input->wavefunction;
  alone.next = NULL;
  for (const char *c = HEAD; *c; c++) PT_PASS(PT_APPEND(text, *c));
  PT_PASS(pt_print_xml(&(pt_tree){PT_OBJECT, "qmcsystem", "", .first = &alone}, text));
  return pt_list_append(text, "\n", 1);
}

static size_t next_piece(void *state, char *piece) {
  pt_span *rest = state;
  const size_t bytes = (size_t)pt_min(pt_span_length(*rest), PT_PIECE_BYTES);
  memcpy(piece, rest->begin, bytes);
  rest->begin += bytes;
  return bytes;
}

pt_status pt_qmc_write_wavefunction(pt_context *ctx, qmc_input *input, const char *path) {
  pt_list text = {0};
  pt_status status = pt_agree(ctx, ctx->rank == 0 ? print_wavefunction(input, &text) : PT_OK);
  const char *start = text.items ? text.items : "";
  if (status == PT_OK)
    status = pt_write_file(ctx, path, next_piece, &(pt_span){start, start + text.count});
  pt_list_free(&text);
  return status;
}
