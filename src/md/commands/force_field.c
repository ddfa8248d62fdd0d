/* The commands that choose styles and coefficients. */
#include "md/commands/command.h"

pt_name pt_pair_usage(const pt_pair_style *style) {
  static const char *const CUTOFFS[] = {"", "#CUTOFF", "#CUTOFF [ #CUTOFF ]"};
  pt_name usage;
  snprintf(usage.text, sizeof usage.text, "%s%s%s", CUTOFFS[style->cutoffs],
           style->options ? " " : "", style->options ? style->options : "");
  return usage;
}

static pt_status check_pair_style(pt_args *args) {
  if (!pt_more(args)) return PT_OK;
  const pt_name name = pt_take_style(args);
  const pt_pair_style *style = pt_find_pair_style(name.text);
  if (!style && !pt_same(name.text, "none")) return pt_no_such_style("pair", name.text);
  return pt_match_usage(args, style ? pt_pair_usage(style).text : "");
}

/* Naming the same style again keeps the coefficients, and gives them all the new cutoffs. */
static pt_status run_pair_style(pt_md *md, pt_args *args) {
  pt_pair_setup *setup = &md->pair;
  const pt_pair_style *style = pt_find_pair_style(pt_take_style(args).text);
  if (style != setup->style) pt_pair_setup_destroy(setup);
  setup->style = style, setup->awaited = NULL;
  setup->ignores_values = pt_has_option(args, "nocoeff");
  for (int k = 0; style && k < style->cutoffs; k++)
    setup->cutoffs[k] = pt_more(args) ? pt_take_at_least(args, "a cutoff", 0) : setup->cutoffs[0];
  for (int kind = 0; setup->entries && kind < md->types * md->types; kind++)
    memcpy(setup->entries[kind].cutoffs, setup->cutoffs, sizeof setup->cutoffs);
  return args->status;
}

static pt_status run_pair_modify(pt_md *md, pt_args *args) {
  static const char *const RULES[] = {"geometric", "arithmetic", "sixthpower", NULL};
  pt_pair_setup *setup = &md->pair;
  if (!setup->style)
    return PT_FAIL(PT_ERR_INPUT, "there is no pair style yet; put pair_style first");
  setup->shift = pt_switch_or(args, "shift", setup->shift);
  setup->tail = pt_switch_or(args, "tail", setup->tail);
  if (pt_seek(args, "mix")) setup->mixing = (pt_mixing)pt_take_choice(args, RULES);
  return PT_OK;
}

static int kind_of(const pt_args *args) {
  int kind = 0;
  while (args->words[0][0] != PT_TERM_NAMES[kind][0]) kind++;
  return kind;
}

static pt_status check_bonded_style(pt_args *args) {
  if (!pt_more(args)) return PT_OK;
  const pt_name name = pt_take_style(args);
  if (pt_find_bonded_style(kind_of(args), name.text) || pt_same(name.text, "none"))
    return pt_finish(args);
  return pt_no_such_style(PT_TERM_NAMES[kind_of(args)], name.text);
}

static pt_status run_bonded_style(pt_md *md, pt_args *args) {
  const int kind = kind_of(args);
  const pt_bonded_style *style = pt_find_bonded_style(kind, pt_take_style(args).text);
  if (style && kind >= md->atom_style->term_kinds)
    return PT_FAIL(PT_ERR_INPUT, "atom style %s has no %ss; put 'atom_style molecular' first",
                   md->atom_style->name, PT_TERM_NAMES[kind]);
  pt_free(md->bonded[kind].coefficients);
  md->bonded[kind] = (pt_bonded_setup){.style = style};
  return PT_OK;
}

static pt_status run_bonded_coeff(pt_md *md, pt_args *args) {
  return pt_set_bonded_coefficients(md, kind_of(args), args);
}

static void take_weights(pt_args *args, pt_special_weights *weights) {
  static const char *const KEYWORDS[] = {"fene", "amber", "charmm",  "dreiding",
                                         "lj",   "coul",  "lj/coul", NULL};
  static const pt_special_weights NAMED[] = {{{1, 0, 1, 1}, {1, 0, 1, 1}},
                                             {{1, 0, 0, 0.5}, {1, 0, 0, 5.0 / 6}},
                                             PT_DEFAULT_SPECIAL_WEIGHTS,
                                             {{1, 0, 0, 1}, {1, 0, 0, 1}}};
  const size_t choice = (size_t)pt_take_choice(args, KEYWORDS);
  if (choice < PT_COUNT_OF(NAMED)) *weights = NAMED[choice];
  for (int mark = 1; mark < PT_MARKS && choice >= PT_COUNT_OF(NAMED); mark++) {
    const double weight = pt_take_at_least(args, "a weight", 0);
    if (weight > 1) PT_REJECT(args, "a weight cannot be %g; give one from 0 to 1", weight);
    if (!pt_same(KEYWORDS[choice], "coul")) weights->plain[mark] = weight;
    if (!pt_same(KEYWORDS[choice], "lj")) weights->coulomb[mark] = weight;
  }
}

static pt_status run_special_bonds(pt_md *md, pt_args *args) {
  pt_special_weights weights = PT_DEFAULT_SPECIAL_WEIGHTS;
  while (pt_more(args)) {
    if (pt_take_if(args, "angle") || pt_take_if(args, "dihedral")) args->next++;
    else take_weights(args, &weights);
  }
  PT_PASS(args->status);
  md->special = weights;
  md->needs_term[2] = pt_switch_or(args, "angle", false);
  md->needs_term[3] = pt_switch_or(args, "dihedral", false);
  md->special_depth = -1;
  return PT_OK;
}

const pt_command PT_FORCE_FIELD_COMMANDS[] = {
    {"mass", "$TYPES #MASS", PT_AFTER_BOX, pt_set_mass},
    {"pair_style", "$STYLE ...", PT_ANY_TIME, run_pair_style, check_pair_style},
    {"pair_coeff", "$TYPES $TYPES ...", PT_AFTER_BOX, pt_set_pair_coefficients},
    {"pair_modify", "{ shift|tail ?yes/no | mix geometric|arithmetic|sixthpower }", PT_ANY_TIME,
     run_pair_modify},
    {"bond_style", "$STYLE ...", PT_ANY_TIME, run_bonded_style, check_bonded_style},
    {"angle_style", "$STYLE ...", PT_ANY_TIME, run_bonded_style, check_bonded_style},
    {"dihedral_style", "none"},
    {"improper_style", "none"},
    {"bond_coeff", "$TYPES { #VALUE }", PT_AFTER_BOX, run_bonded_coeff},
    {"angle_coeff", "$TYPES { #VALUE }", PT_AFTER_BOX, run_bonded_coeff},
    {"special_bonds",
     "{ lj|coul|lj/coul #W12 #W13 #W14 | fene|amber|charmm|dreiding | angle|dihedral ?yes/no }",
     PT_ANY_TIME, run_special_bonds},
    {0}};
