/* The command group. */
#include "md/commands/command.h"
#include "md/model/region.h"
#include "md/modules/module.h"
#include "md/output/dump.h"
#include "md/script/formula.h"

typedef struct {
  int64_t first, last, stride;
} sequence;

/* An atom is picked if all that is given holds. */
typedef struct {
  const pt_region *region;
  uint32_t all_of, any_of, none_of; /* groups */
  pt_list sequences;                /* of which one must have its type, molecule or id */
  bool by_type, by_molecule;
  pt_list values; /* of a variable, which must not be 0 */
} selection;

static bool is_picked(const pt_md *md, const selection *picks, const pt_view *atoms, int64_t atom) {
  const pt_identity who = atoms->identity[atom];
  if (picks->values.items) return ((const double *)picks->values.items)[atom] != 0;
  if (picks->region) return pt_region_holds(md, picks->region, atoms->position[atom]);
  if ((who.groups & picks->all_of) != picks->all_of || who.groups & picks->none_of) return false;
  if (picks->any_of) return who.groups & picks->any_of;
  const sequence *each = picks->sequences.items;
  const int64_t value = picks->by_type       ? who.type
                        : picks->by_molecule ? atoms->molecule[atom]
                                             : who.id;
  for (int64_t k = 0; k < picks->sequences.count; k++)
    if (value >= each[k].first && value <= each[k].last &&
        (value - each[k].first) % each[k].stride == 0)
      return true;
  return picks->sequences.count == 0;
}

/* A, A:B or A:B:STRIDE. A type may be a label. */
static sequence take_sequence(const pt_md *md, pt_args *args, bool by_type) {
  if (by_type && !strchr("+-0123456789", *pt_peek(args))) {
    const int type = pt_take_atom_type(md, args);
    return (sequence){type, type, 1};
  }
  const char *word = pt_take_text(args, "a value"), *rest = word;
  int64_t numbers[] = {0, 0, 1};
  for (int k = 0; k < 3 && rest; k++) {
    pt_name part;
    const size_t length = strcspn(rest, ":");
    snprintf(part.text, sizeof part.text, "%.*s", (int)length, rest);
    if (!pt_is_integer(part.text, &numbers[k]) || numbers[k] < 0) break;
    if (k == 0) numbers[1] = numbers[0];
    rest = rest[length] ? rest + length + 1 : NULL;
  }
  if (!rest && numbers[2] > 0) return (sequence){numbers[0], numbers[1], numbers[2]};
  PT_REJECT(args, "'%s' is no value for a group; give N, FIRST:LAST or FIRST:LAST:STRIDE", word);
  return (sequence){1, 0, 1};
}

static pt_status take_values(const pt_md *md, pt_args *args, selection *picks) {
  const char *test = pt_peek(args);
  if (!*test || !strchr("<>=!", *test)) {
    while (pt_more(args)) {
      const sequence one = take_sequence(md, args, picks->by_type);
      PT_PASS(PT_APPEND(&picks->sequences, one));
    }
    return args->status;
  }
  pt_take_choice(args, (const char *[]){"<", "<=", ">", ">=", "==", "!=", "<>", NULL});
  const int64_t bound = pt_min(take_sequence(md, args, picks->by_type).first, PT_LARGEST_ID + 1);
  const sequence below = {0, bound - 1, 1}, at = {bound, bound, 1},
                 above = {bound + 1, INT64_MAX, 1};
  if (pt_same(test, "<>")) {
    const sequence between = {bound, take_sequence(md, args, picks->by_type).first, 1};
    PT_PASS(PT_APPEND(&picks->sequences, between));
    return pt_finish(args);
  }
  if (*test == '<' || *test == '!') PT_PASS(PT_APPEND(&picks->sequences, below));
  if (*test == '>' || *test == '!') PT_PASS(PT_APPEND(&picks->sequences, above));
  if (*test != '!' && strchr(test, '=')) PT_PASS(PT_APPEND(&picks->sequences, at));
  return pt_finish(args);
}

static pt_status take_members(pt_md *md, pt_args *args, selection *picks) {
  if (pt_take_if(args, "empty")) return picks->none_of = 1, PT_OK;
  if (pt_take_if(args, "variable")) {
    char formula[sizeof(pt_name) + 2];
    snprintf(formula, sizeof formula, "v_%s", pt_take_name(args).text);
    return pt_replays(md) ? PT_OK : pt_list_formula(md, formula, 1, &picks->values);
  }
  picks->by_molecule = pt_take_if(args, "molecule");
  if (picks->by_molecule) PT_PASS(pt_need_property(md, pt_find_property("mol")));
  else picks->by_type = pt_take_if(args, "type");
  if (picks->by_type || picks->by_molecule || pt_take_if(args, "id"))
    return take_values(md, args, picks);
  if (pt_take_if(args, "region")) picks->region = pt_take_region(md, args);
  uint32_t *groups = pt_take_if(args, "union") ? &picks->any_of : &picks->all_of;
  if (pt_take_if(args, "subtract"))
    picks->all_of = pt_take_group(md, args), groups = &picks->none_of;
  else pt_take_if(args, "intersect");
  while (pt_more(args)) *groups |= pt_take_group(md, args);
  return args->status;
}

static pt_status join_group(pt_md *md, const pt_name *name, const selection *picks) {
  const pt_view atoms = pt_view_of(&md->store);
  const uint32_t old = pt_find_group(md, name->text);
  int place = old ? __builtin_ctz(old) : 0;
  while (!old && place < PT_MOST_GROUPS && *md->groups[place].text) place++;
  if (place == PT_MOST_GROUPS)
    return PT_FAIL(PT_ERR_INPUT, "there are %d groups already; make do with those", PT_MOST_GROUPS);
  md->groups[place] = *name;
  for (int64_t i = 0; i < atoms.count; i++)
    if (is_picked(md, picks, &atoms, i)) atoms.identity[i].groups |= 1U << place;
  pt_console_print(md, "%.0f atoms in group %s\n", pt_group_size(md, 1U << place), name->text);
  return PT_OK;
}

static bool is_in_use(const pt_md *md, uint32_t group) {
  const pt_exclusions *exclusions = &md->neighbor.exclusions;
  uint32_t used = 0;
  for (int64_t k = 0; k < pt_module_count(md); k++)
    used |= pt_any_module(md, k)->group | pt_any_module(md, k)->other_group;
  for (int64_t k = 0; k < md->dumps.count; k++) used |= ((const pt_dump *)md->dumps.items)[k].group;
  for (int k = 0; k < exclusions->count; k++)
    used |= exclusions->rules[k].first | exclusions->rules[k].second;
  return used & group;
}

static pt_status empty_group(pt_md *md, pt_args *args, bool deletes) {
  const pt_view atoms = pt_view_of(&md->store);
  args->next = 1;
  const uint32_t group = pt_take_group(md, args);
  if (group == 1) PT_REJECT(args, "the group all cannot be emptied; name another");
  if (deletes && is_in_use(md, group))
    PT_REJECT(args, "a fix, compute, dump or exclusion uses the group '%s'; remove that first",
              args->words[1]);
  PT_PASS(args->status);
  for (int64_t i = 0; i < atoms.count; i++) atoms.identity[i].groups &= ~group;
  if (deletes) md->groups[__builtin_ctz(group)] = (pt_name){""};
  return PT_OK;
}

static pt_status run_group(pt_md *md, pt_args *args) {
  const pt_name name = pt_take_name(args);
  selection picks = {0};
  if (pt_same(pt_peek(args), "delete") || pt_same(pt_peek(args), "clear"))
    return empty_group(md, args, *pt_peek(args) == 'd');
  pt_status status = pt_agree(md->ctx, take_members(md, args, &picks));
  if (status == PT_OK) status = join_group(md, &name, &picks);
  pt_list_free(&picks.sequences);
  pt_list_free(&picks.values);
  return status;
}

const pt_command PT_GROUP_COMMANDS[] = {
    {"group",
     "$ID ( region|variable $ID | type|id|molecule $VALUE ... | union|subtract|intersect $GROUP "
     "... | empty|clear|delete )",
     PT_AFTER_BOX, run_group},
    {0}};
