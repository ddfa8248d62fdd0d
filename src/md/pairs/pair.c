#include "md/pairs/pair.h"

#include <string.h>

#include "md/md.h"

void pt_pair_setup_destroy(pt_pair_setup *setup) {
  if (setup->files) setup->style->release(setup->files);
  pt_free(setup->entries);
  *setup = (pt_pair_setup){0};
}

void pt_pair_tables_destroy(pt_pair_tables *tables) {
  pt_free(tables->coefficients);
  pt_free(tables->reaches2);
  pt_list_free(&tables->tables);
}

static int64_t kinds_of(const pt_md *md) { return (int64_t)md->types * md->types; }

pt_status pt_set_pair_coefficients(pt_md *md, pt_args *args) {
  pt_pair_setup *setup = &md->pair;
  const pt_pair_style *style = setup->style;
  if (!style) return PT_FAIL(PT_ERR_INPUT, "there is no pair style yet; put pair_style first");
  if (style->read) return style->read(md, args);

  pt_range first = pt_take_atom_types(md, args), second = pt_take_atom_types(md, args);
  if (first.first == first.last && second.first == second.last && first.first > second.first) {
    const pt_range lower = second;
    second = first, first = lower;
  }
  pt_pair_entry entry = {.given = true};
  memcpy(entry.cutoffs, setup->cutoffs, sizeof entry.cutoffs);
  if (setup->ignores_values) args->next = args->count;
  for (int k = 0; k < style->values; k++) entry.values[k] = pt_take_number(args, "a coefficient");
  /* A single cutoff stands for all. */
  for (int k = 0; k < style->cutoffs && pt_more(args); k++) {
    entry.cutoffs[k] = pt_take_at_least(args, "a cutoff", 0);
    for (int later = k + 1; later < style->cutoffs; later++)
      entry.cutoffs[later] = entry.cutoffs[k];
  }
  PT_PASS(pt_finish(args));
  if (first.first > second.last)
    return PT_FAIL(PT_ERR_INPUT, "these types name no pair; give the lower ones first");
  PT_PASS(pt_check_memory(md->ctx, (double)kinds_of(md), (double)sizeof entry * md->ctx->ranks,
                          "pairs of atom types"));
  if (!setup->entries) PT_PASS(pt_agree(md->ctx, PT_NEW(setup->entries, kinds_of(md))));
  for (int i = first.first; i <= first.last; i++)
    for (int j = (int)pt_max(i, second.first); j <= second.last; j++)
      setup->entries[pt_kind_of(md->types, i, j)] = entry;
  return PT_OK;
}

double pt_mix_lengths(pt_mixing rule, double first, double second) {
  if (rule == PT_MIX_GEOMETRIC) return sqrt(first * second);
  if (rule == PT_MIX_ARITHMETIC) return 0.5 * (first + second);
  return pow(0.5 * (pow(first, 6) + pow(second, 6)), 1.0 / 6);
}

bool pt_pair_entry_of(const pt_md *md, int first, int second, pt_pair_entry *entry) {
  const pt_pair_setup *setup = &md->pair;
  const int i = (int)pt_min(first, second), j = (int)pt_max(first, second);
  if (!setup->entries) return false;
  *entry = setup->entries[pt_kind_of(md->types, i, j)];
  if (entry->given) return true;
  const pt_pair_entry *a = &setup->entries[pt_kind_of(md->types, i, i)];
  const pt_pair_entry *b = &setup->entries[pt_kind_of(md->types, j, j)];
  if (setup->style->mix) setup->style->mix(setup->mixing, a->values, b->values, entry->values);
  for (int k = 0; k < PT_PAIR_CUTOFFS; k++)
    entry->cutoffs[k] = pt_mix_lengths(setup->mixing, a->cutoffs[k], b->cutoffs[k]);
  return a->given && b->given;
}

static void *coefficients_of(const pt_md *md, const pt_pair_tables *tables, int64_t kind) {
  return (char *)tables->coefficients + (size_t)kind * md->pair.style->coefficient_size;
}

static double cutoff2_of(const pt_md *md, const pt_pair_tables *tables, int64_t kind) {
  return *(const double *)coefficients_of(md, tables, kind);
}

static pt_status prepare_formula(const pt_md *md, const pt_pair_tables *tables) {
  pt_pair_entry entry;
  for (int type = 1; type <= md->types; type++)
    if (!pt_pair_entry_of(md, type, type, &entry))
      return PT_FAIL(PT_ERR_INPUT, "atom type %d has no pair coefficients; add 'pair_coeff %d %d'",
                     type, type, type);
  for (int kind = 0; kind < kinds_of(md); kind++) {
    pt_pair_entry_of(md, kind / md->types + 1, kind % md->types + 1, &entry);
    md->pair.style->prepare(md, &entry, coefficients_of(md, tables, kind));
  }
  return PT_OK;
}

static pt_status tabulate(const pt_md *md, pt_pair_tables *tables) {
  const pt_pair_style *style = md->pair.style;
  if (!tables->coefficients) tables->coefficients = pt_alloc(kinds_of(md), style->coefficient_size);
  if (!tables->coefficients) return PT_ERR_MEMORY;
  PT_PASS(style->tabulate ? style->tabulate(md, tables) : prepare_formula(md, tables));
  tables->uniform = true;
  for (int kind = 0; kind < kinds_of(md); kind++) {
    tables->cutoff = fmax(tables->cutoff, sqrt(cutoff2_of(md, tables, kind)));
    if (memcmp(tables->coefficients, coefficients_of(md, tables, kind), style->coefficient_size) !=
        0)
      tables->uniform = false;
  }
  return PT_OK;
}

pt_status pt_pair_tabulate(pt_md *md, pt_pair_tables *tables) {
  if (!md->pair.style) return PT_OK;
  if (md->pair.style->charged && !md->atom_style->charged)
    return PT_FAIL(PT_ERR_INPUT, "pair style %s needs charges; use atom style charge or full",
                   md->pair.style->name);
  return pt_agree(md->ctx, tabulate(md, tables));
}

static pt_status find_reaches(const pt_md *md, pt_pair_tables *tables) {
  const int(*excluded)[2] = (const int(*)[2])md->neighbor.excluded.items;
  bool differ = md->neighbor.excluded.count > 0;
  for (int kind = 0; kind < kinds_of(md); kind++)
    differ |= cutoff2_of(md, tables, kind) != cutoff2_of(md, tables, 0);
  if (!differ) return PT_OK;
  PT_PASS(PT_NEW(tables->reaches2, kinds_of(md)));
  for (int kind = 0; kind < kinds_of(md); kind++) {
    const double reach = sqrt(cutoff2_of(md, tables, kind)) + md->neighbor.skin;
    tables->reaches2[kind] = reach * reach;
  }
  for (int64_t k = 0; k < md->neighbor.excluded.count; k++) {
    tables->reaches2[pt_kind_of(md->types, excluded[k][0], excluded[k][1])] = -1;
    tables->reaches2[pt_kind_of(md->types, excluded[k][1], excluded[k][0])] = -1;
  }
  return PT_OK;
}

static pt_status add_tails(pt_md *md, pt_pair_tables *tables) {
  const pt_view atoms = pt_view_of(&md->store);
  int64_t *counts = NULL;
  if (md->box.dimension == 2)
    return PT_FAIL(PT_ERR_INPUT,
                   "tail corrections need three dimensions; set 'pair_modify tail no'");
  const pt_status status = pt_agree(md->ctx, PT_NEW(counts, md->types));
  for (int64_t k = 0; k < atoms.count && status == PT_OK; k++) counts[atoms.identity[k].type - 1]++;
  if (status == PT_OK) pt_totals(md->ctx, counts, md->types);
  for (int kind = 0; kind < kinds_of(md) && status == PT_OK; kind++) {
    const int i = kind / md->types, j = kind % md->types;
    pt_pair_entry entry;
    pt_pair_entry_of(md, i + 1, j + 1, &entry);
    const pt_tail tail = md->pair.style->tail(&entry);
    tables->tail_energy += (double)counts[i] * (double)counts[j] * tail.energy;
    tables->tail_virial += (double)counts[i] * (double)counts[j] * tail.virial;
  }
  pt_free(counts);
  return status;
}

pt_status pt_pair_reaches(pt_md *md, pt_pair_tables *tables) {
  if (!md->pair.style) return PT_OK;
  if (md->pair.tail && md->pair.shift)
    return PT_FAIL(PT_ERR_INPUT, "pair_modify has both shift and tail; choose one");
  if (md->pair.tail && md->pair.style->tail) PT_PASS(add_tails(md, tables));
  return pt_agree(md->ctx, find_reaches(md, tables));
}
