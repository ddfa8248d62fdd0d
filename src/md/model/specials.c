#include "md/model/specials.h"

#include "base/integers.h"
#include "comm/collective.h"
#include "comm/route.h"
#include "md/model/spread.h"

/* Tells the atom `to` that it is near the atom `about`. */
typedef struct {
  int64_t to, about;
} tip;

static pt_status note(pt_atoms *atoms, int64_t atom, int64_t partner, uint64_t mark) {
  const int width = atoms->widths[PT_SPECIALS];
  const uint64_t *row = pt_row(atoms, PT_SPECIALS, atom);
  int used = 0;
  if (((const pt_identity *)pt_row(atoms, PT_IDENTITY, atom))->id == partner) return PT_OK;
  for (; used < width && row[used]; used++)
    if ((int64_t)(row[used] & PT_SPECIAL_ID) == partner) return PT_OK;
  if (used == width) PT_PASS(pt_atoms_set_width(atoms, PT_SPECIALS, width + 1 + width / 8));
  ((uint64_t *)pt_row(atoms, PT_SPECIALS, atom))[used] =
      (uint64_t)partner | mark << PT_SPECIAL_SHIFT;
  return PT_OK;
}

static pt_status note_bonded(pt_atoms *atoms) {
  const int width = atoms->widths[PT_TERMS + PT_BOND];
  for (int64_t k = 0; k < atoms->count; k++) {
    const int64_t *bonds = pt_row(atoms, PT_TERMS + PT_BOND, k);
    for (int at = 0; at < width && bonds[at]; at += 3) {
      PT_PASS(note(atoms, k, bonds[at + 1], 1));
      PT_PASS(note(atoms, k, bonds[at + 2], 1));
    }
  }
  return PT_OK;
}

/* Each atom tells those it is bonded to about its partners with the last mark. */
static void post_tips(const pt_context *ctx, const pt_atoms *atoms, uint64_t last, pt_route *tips) {
  const int width = atoms->widths[PT_SPECIALS];
  for (int64_t k = 0; k < atoms->count; k++) {
    const uint64_t *row = pt_row(atoms, PT_SPECIALS, k);
    for (int bonded = 0; bonded < width && row[bonded] >> PT_SPECIAL_SHIFT == 1; bonded++) {
      const int64_t to = (int64_t)(row[bonded] & PT_SPECIAL_ID);
      for (int far = 0; far < width; far++)
        if (far != bonded && row[far] >> PT_SPECIAL_SHIFT == last)
          pt_route_add(tips, pt_home_of(ctx, to), &(tip){to, (int64_t)(row[far] & PT_SPECIAL_ID)});
    }
  }
}

static pt_status take_tips(pt_atoms *atoms, const pt_list *received, uint64_t mark) {
  const tip *tips = received->items;
  for (int64_t k = 0; k < received->count; k++) {
    const int64_t atom = pt_atoms_find(atoms, tips[k].to);
    if (atom >= 0) PT_PASS(note(atoms, atom, tips[k].about, mark));
  }
  return PT_OK;
}

/* Whether the two are `apart` places from each other in one of the atom's angles or dihedrals. */
static bool share_term(const pt_atoms *atoms, int64_t atom, int64_t partner, int apart) {
  const int64_t own = ((const pt_identity *)pt_row(atoms, PT_IDENTITY, atom))->id;
  for (int kind = PT_ANGLE; kind <= PT_DIHEDRAL; kind++) {
    const int64_t *row = pt_row(atoms, PT_TERMS + kind, atom);
    const int size = pt_members_of(kind);
    for (int at = 0; at < atoms->widths[PT_TERMS + kind] && row[at]; at += size + 1)
      for (const int64_t *id = row + at + 1; id + apart <= row + at + size; id++)
        if ((*id == own && id[apart] == partner) || (*id == partner && id[apart] == own))
          return true;
  }
  return false;
}

static void keep_members_of_terms(pt_atoms *atoms, uint64_t mark) {
  const int width = atoms->widths[PT_SPECIALS];
  for (int64_t atom = 0; atom < atoms->count; atom++) {
    uint64_t *row = pt_row(atoms, PT_SPECIALS, atom);
    for (int k = 0, kept = 0; k < width; k++) {
      const uint64_t entry = row[k];
      row[k] = 0;
      if (entry >> PT_SPECIAL_SHIFT != mark ||
          share_term(atoms, atom, (int64_t)(entry & PT_SPECIAL_ID), (int)mark))
        row[kept++] = entry;
    }
  }
}

pt_status pt_find_specials(pt_context *ctx, pt_atoms *atoms, int depth, const bool needs_term[4]) {
  pt_status status = pt_atoms_set_width(atoms, PT_SPECIALS, 0);
  pt_route tips = {.record_size = sizeof(tip)};
  if (depth == 0) return status;
  if (depth > 1) PT_PASS(pt_atoms_go_home(ctx, atoms));
  PT_TRY(pt_agree(ctx, note_bonded(atoms)));
  for (uint64_t mark = 2; mark <= (uint64_t)depth; mark++) {
    post_tips(ctx, atoms, mark - 1, &tips);
    if (needs_term[mark - 1]) keep_members_of_terms(atoms, mark - 1);
    PT_TRY(pt_route_exchange(ctx, &tips, PT_OK));
    PT_TRY(pt_agree(ctx, take_tips(atoms, &tips.received, mark)));
  }
  if (needs_term[depth]) keep_members_of_terms(atoms, (uint64_t)depth);
  int64_t widest = atoms->widths[PT_SPECIALS];
  pt_maxima(ctx, &widest, 1);
  status = pt_agree(ctx, pt_atoms_set_width(atoms, PT_SPECIALS, (int)widest));
done:
  pt_route_clear(&tips);
  if (status != PT_OK) pt_atoms_set_width(atoms, PT_SPECIALS, 0);
  return status;
}
