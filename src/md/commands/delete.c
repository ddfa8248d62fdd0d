/* The command delete_atoms. An atom is doomed by taking it out of all groups. */
#include <stdlib.h>

#include "comm/directory.h"
#include "md/commands/command.h"
#include "md/engine/overlap.h"
#include "md/model/lots.h"
#include "md/model/region.h"
#include "md/model/spread.h"

static pt_status thin_out(pt_md *md, pt_args *args, bool *picked) {
  const pt_view atoms = pt_view_of(&md->store);
  const bool by_count = pt_same(pt_take_text(args, "a style"), "count");
  const double amount = by_count ? (double)pt_take_whole(args, "a count", 0, PT_LARGEST_ID)
                                 : pt_take_at_least(args, "a fraction", 0);
  const bool is_exact = pt_take_switch(args);
  const uint32_t group = pt_take_group(md, args);
  const pt_region *region = pt_take_if(args, "NULL") ? NULL : pt_take_region(md, args);
  const uint64_t seed = (uint64_t)pt_take_whole(args, "a seed", 1, INT64_MAX);
  if (!by_count && amount > 1)
    PT_REJECT(args, "a fraction cannot be %g; give one from 0 to 1", amount);
  PT_PASS(args->status);
  for (int64_t i = 0; i < atoms.count; i++)
    picked[i] = pt_in_group(&atoms, i, group) &&
                (!region || pt_region_holds(md, region, atoms.position[i]));
  const double eligible = (double)pt_count_picked(md, picked);
  if (by_count && amount > eligible && is_exact)
    return PT_FAIL(PT_ERR_INPUT, "there are only %.0f atoms to choose from; ask for fewer",
                   eligible);
  if (by_count && amount > eligible)
    pt_console_warn(md, "there are only %.0f atoms to delete", eligible);
  if (!by_count && !is_exact) pt_pick_by_chance(md, picked, amount, seed);
  else
    pt_pick_count(md, picked, (int64_t)(by_count ? fmin(amount, eligible) : amount * eligible),
                  seed);
  return PT_OK;
}

static pt_status pick(pt_md *md, pt_args *args, bool *picked) {
  const pt_view atoms = pt_view_of(&md->store);
  if (pt_take_if(args, "random")) return thin_out(md, args, picked);
  const bool by_group = pt_same(pt_take_text(args, "a style"), "group");
  const uint32_t group = by_group ? pt_take_group(md, args) : 0;
  const pt_region *region = by_group ? NULL : pt_take_region(md, args);
  for (int64_t i = 0; i < atoms.count && args->status == PT_OK; i++)
    picked[i] =
        region ? pt_region_holds(md, region, atoms.position[i]) : pt_in_group(&atoms, i, group);
  return args->status;
}

static pt_status doom(pt_md *md, pt_args *args) {
  if (pt_take_if(args, "overlap")) {
    const double distance = pt_take_positive(args, "a distance");
    const uint32_t group = pt_take_group(md, args), others = pt_take_group(md, args);
    return args->status == PT_OK ? pt_doom_overlapping(md, distance, group, others) : args->status;
  }
  const pt_view atoms = pt_view_of(&md->store);
  bool *picked = NULL;
  pt_status status = pt_agree(md->ctx, PT_NEW(picked, atoms.count));
  if (status == PT_OK) status = pick(md, args, picked);
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++)
    if (picked[i]) atoms.identity[i].groups = 0;
  pt_free(picked);
  return status;
}

static pt_status doom_whole_molecules(pt_md *md) {
  const pt_view atoms = pt_view_of(&md->store);
  pt_directory directory = PT_DIRECTORY(sizeof(int64_t));
  int64_t *words = NULL, count = 0;
  pt_status status = PT_NEW(words, atoms.count);
  for (int64_t i = 0; i < atoms.count && words; i++)
    if (!atoms.identity[i].groups && atoms.molecule[i]) words[count++] = atoms.molecule[i];
  if (words) qsort(words, (size_t)count, sizeof *words, pt_compare_int64);
  for (int64_t k = 0; k < count; k++)
    if (k == 0 || words[k] != words[k - 1])
      pt_directory_publish(md->ctx, &directory, words[k], &(int64_t){true});
  for (int64_t i = 0; i < atoms.count && words; i++)
    words[i] = false, pt_directory_ask(md->ctx, &directory, atoms.molecule[i], i);
  status = pt_directory_answer(md->ctx, &directory, words, status);
  for (int64_t i = 0; i < atoms.count && words && status == PT_OK; i++)
    if (words[i]) atoms.identity[i].groups = 0;
  pt_free(words);
  return status;
}

/* Takes out the terms that have a doomed member. */
static pt_status cut_terms(pt_md *md) {
  const pt_view atoms = pt_view_of(&md->store);
  int64_t *ids = NULL;
  pt_status status = pt_agree(md->ctx, PT_NEW(ids, atoms.count));
  for (int64_t i = 0; i < atoms.count && status == PT_OK; i++)
    ids[i] = atoms.identity[i].groups ? atoms.identity[i].id : 0;
  if (status == PT_OK) status = pt_rename_members(md->ctx, &md->store.atoms, ids);
  pt_free(ids);
  return status;
}

static int keep_if_grouped(const void *ctx, const pt_atoms *atoms, int64_t atom) {
  const pt_identity *who = pt_row(atoms, PT_IDENTITY, atom);
  return who->groups ? ((const pt_context *)ctx)->rank : -1;
}

/* The holes, from the front, are filled by the survivors, from the back. */
static pt_status fill_holes(pt_md *md, int64_t survivors) {
  pt_context *ctx = md->ctx;
  const pt_view atoms = pt_view_of(&md->store);
  int64_t *sequence = md->store.atoms.columns[PT_SEQUENCE].data, holes = 0, fillers = 0;
  const int64_t first = pt_total_before(ctx, atoms.count);
  for (int64_t i = 0; i < atoms.count; i++) {
    sequence[i] = first + i;
    holes += sequence[i] < survivors && !atoms.identity[i].groups;
    fillers += sequence[i] >= survivors && atoms.identity[i].groups;
  }
  pt_directory places = PT_DIRECTORY(sizeof *sequence);
  int64_t hole = pt_total_before(ctx, holes), filler = pt_total(ctx, fillers);
  filler -= pt_total_before(ctx, fillers);
  for (int64_t i = 0; i < atoms.count; i++) {
    if (sequence[i] < survivors && !atoms.identity[i].groups)
      pt_directory_publish(ctx, &places, hole++, &sequence[i]);
    if (sequence[i] >= survivors && atoms.identity[i].groups)
      pt_directory_ask(ctx, &places, --filler, i);
  }
  return pt_directory_answer(ctx, &places, sequence, PT_OK);
}

static pt_status run_delete_atoms(pt_md *md, pt_args *args) {
  const bool is_molecular = md->atom_style->term_kinds > 0,
             by_molecule = pt_switch_or(args, "mol", false);
  if (by_molecule) PT_PASS(pt_need_property(md, pt_find_property("mol")));
  PT_PASS(doom(md, args));
  if (by_molecule) PT_PASS(doom_whole_molecules(md));
  if (pt_switch_or(args, "bond", false)) PT_PASS(cut_terms(md));
  PT_PASS(pt_atoms_sort_by_sequence(md->ctx, &md->store.atoms));
  const int64_t survivors = (int64_t)pt_group_size(md, UINT32_MAX), doomed = md->atoms - survivors;
  PT_PASS(fill_holes(md, survivors));
  PT_PASS(pt_atoms_send(md->ctx, &md->store.atoms, keep_if_grouped, md->ctx));
  const pt_view atoms = pt_view_of(&md->store);
  const bool compresses = !is_molecular && pt_switch_or(args, "compress", true);
  for (int64_t i = 0; i < atoms.count && compresses; i++)
    atoms.identity[i].id = 1 + *(const int64_t *)pt_row(atoms.table, PT_SEQUENCE, i);
  if (is_molecular && pt_switch_or(args, "compress", false))
    pt_console_warn(
        md, "as in lmp, 'compress yes' keeps the ids of a molecular system; use reset_atoms id");
  pt_recount(md);
  pt_console_print(md, "Deleted %" PRId64 " atoms, new total = %" PRId64 "\n", doomed, md->atoms);
  return PT_OK;
}

const pt_command PT_DELETION_COMMANDS[] = {
    {"delete_atoms",
     "( group|region $ID | overlap #DISTANCE $GROUP $OTHERS | random fraction|count #AMOUNT "
     "?yes/no $GROUP $REGION %SEED ) { compress|bond|mol ?yes/no }",
     PT_AFTER_BOX, run_delete_atoms, .only_moves_atoms = true},
    {0}};
