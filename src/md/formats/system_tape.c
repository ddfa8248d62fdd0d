#include "md/formats/system_tape.h"

void pt_carry_name(pt_tape *tape, pt_name *name) {
  PT_CARRY(tape, *name);
  name->text[sizeof name->text - 1] = '\0';
}

static pt_status carry_pairs(pt_md *md, pt_tape *tape) {
  const int64_t kinds = (int64_t)md->types * md->types;
  if (!pt_carried(tape, md->pair.entries != NULL)) return PT_OK;
  if (!md->pair.entries) PT_PASS(PT_NEW(md->pair.entries, kinds));
  for (pt_pair_entry *entry = md->pair.entries; entry < md->pair.entries + kinds; entry++) {
    PT_CARRY_NARROW(tape, entry->given);
    PT_CARRY(tape, entry->values);
    PT_CARRY(tape, entry->cutoffs);
  }
  return PT_OK;
}

static pt_status carry_bonded(pt_bonded_setup *setup, int types, pt_tape *tape) {
  if (!pt_carried(tape, setup->coefficients != NULL)) return PT_OK;
  if (!setup->coefficients) PT_PASS(PT_NEW(setup->coefficients, types + 1));
  for (int type = 1; type <= types; type++) {
    PT_CARRY_NARROW(tape, setup->coefficients[type].given);
    PT_CARRY(tape, setup->coefficients[type].values);
  }
  return PT_OK;
}

static pt_status carry_terms(pt_md *md, int kind, pt_tape *tape) {
  const int64_t types = pt_carried(tape, md->term_types[kind]);
  if (types < 0 || types >= INT32_MAX) return tape->status = PT_ERR_INPUT;
  md->term_types[kind] = (int)types;
  if (pt_carried(tape, md->term_labels[kind] != NULL)) {
    if (!md->term_labels[kind]) PT_PASS(PT_NEW(md->term_labels[kind], types + 1));
    for (int type = 1; type <= types; type++) pt_carry_name(tape, &md->term_labels[kind][type]);
  }
  return kind < PT_BONDED_KINDS ? carry_bonded(&md->bonded[kind], (int)types, tape) : PT_OK;
}

pt_status pt_carry_system(pt_md *md, pt_tape *tape) {
  const int64_t types = pt_carried(tape, md->types);
  pt_carry_box(tape, &md->box);
  if (types < 1 || types > PT_MOST_TYPES) return tape->status = PT_ERR_INPUT;
  const pt_box box = md->box;
  if (tape->is_read) PT_PASS(pt_md_open_box(md, (int)types));
  md->box = box;
  for (int type = 1; type <= types; type++) {
    PT_CARRY(tape, md->masses[type]);
    pt_carry_name(tape, &md->labels[type]);
  }
  pt_status status = carry_pairs(md, tape);
  for (int kind = 0; kind < PT_TERM_KINDS && status == PT_OK; kind++)
    status = carry_terms(md, kind, tape);
  return pt_agree(md->ctx, status == PT_OK ? tape->status : status);
}
