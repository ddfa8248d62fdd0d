/* Commands that only note a choice. */
#include "md/commands/command.h"

static pt_status run_clear(pt_md *md, pt_args *args) {
  (void)args;
  pt_md_release(md);
  return pt_md_reset(md);
}

static pt_status run_echo(pt_md *md, pt_args *args) {
  const int where = pt_take_choice(args, (const char *[]){"none", "screen", "log", "both", NULL});
  md->session.console.echoes_to_screen = where & 1;
  md->session.console.echoes_to_log = where & 2;
  return PT_OK;
}

static pt_status run_log(pt_md *md, pt_args *args) {
  return pt_console_open_log(md, pt_peek(args), pt_has_option(args, "append"));
}

static pt_status rehearse_log(pt_md *md, pt_args *args) {
  return pt_same(pt_peek(args), "none") ? PT_OK : pt_foresee_output(md, pt_peek(args), true);
}

static pt_status run_units(pt_md *md, pt_args *args) {
  md->units = pt_find_units(pt_peek(args));
  md->timestep = md->units->timestep;
  md->neighbor.skin = md->units->skin;
  return PT_OK;
}

static pt_status run_dimension(pt_md *md, pt_args *args) {
  md->box.dimension = (int)pt_take_whole(args, "the dimension", 2, 3);
  return args->status;
}

void pt_take_boundary(pt_args *args, pt_box *box) {
  for (int k = 0; k < 3 && pt_more(args); k++) {
    const char *faces = pt_take_text(args, "a boundary");
    const size_t open = strspn(faces, "fsm");
    if (!pt_same(faces, "p") && !pt_same(faces, "pp") && (open < 1 || open > 2 || faces[open]))
      PT_REJECT(args, "'%s' is not a boundary; give p, or one or two of f, s and m", faces);
    else box->faces[k][0] = faces[0], box->faces[k][1] = faces[faces[1] != '\0'];
  }
}

static pt_status check_boundary(pt_args *args) {
  pt_take_boundary(args, &(pt_box){0});
  return args->status;
}

static pt_status run_boundary(pt_md *md, pt_args *args) {
  pt_take_boundary(args, &md->box);
  return PT_OK;
}

static pt_status check_atom_style(pt_args *args) {
  if (!pt_more(args)) return PT_OK;
  const pt_name name = pt_take_style(args);
  return pt_find_atom_style(name.text) ? pt_finish(args) : pt_no_such_style("atom", name.text);
}

static pt_status run_atom_style(pt_md *md, pt_args *args) {
  md->atom_style = pt_find_atom_style(pt_take_style(args).text);
  return PT_OK;
}

static pt_status run_neighbor(pt_md *md, pt_args *args) {
  md->neighbor.skin = pt_take_at_least(args, "the skin", 0);
  return args->status;
}

static pt_status exclude_groups(pt_md *md, pt_args *args) {
  pt_exclusions *all = &md->neighbor.exclusions;
  struct pt_exclusion rule = {
      .kinship = (pt_kinship)pt_take_choice(
          args, (const char *[]){"group", "molecule/intra", "molecule/inter", NULL})};
  rule.first = pt_take_group(md, args);
  rule.second = rule.kinship == PT_ANY_MOLECULES ? pt_take_group(md, args) : rule.first;
  if (all->count == PT_MOST_EXCLUSIONS)
    PT_REJECT(args, "there are %d exclusions by group already; join some", all->count);
  PT_PASS(args->status);
  if (rule.kinship != PT_ANY_MOLECULES) PT_PASS(pt_need_property(md, pt_find_property("mol")));
  all->needs_molecules |= rule.kinship != PT_ANY_MOLECULES;
  all->rules[all->count++] = rule;
  return PT_OK;
}

static pt_status exclude(pt_md *md, pt_args *args) {
  if (pt_take_if(args, "none")) {
    md->neighbor.excluded.count = 0;
    md->neighbor.exclusions = (pt_exclusions){0};
    return PT_OK;
  }
  if (!md->has_box)
    return PT_FAIL(PT_ERR_INPUT, "there are no types yet; exclude them after the box is made");
  if (!pt_take_if(args, "type")) return exclude_groups(md, args);
  int types[2];
  for (int k = 0; k < 2; k++) types[k] = pt_take_atom_type(md, args);
  return args->status == PT_OK ? PT_APPEND(&md->neighbor.excluded, types) : args->status;
}

static pt_status run_neigh_modify(pt_md *md, pt_args *args) {
  pt_neighbor_settings *settings = &md->neighbor;
  while (pt_more(args)) {
    if (pt_take_if(args, "every")) settings->every = pt_take_whole(args, "every", 1, INT32_MAX);
    else if (pt_take_if(args, "delay"))
      settings->delay = pt_take_whole(args, "delay", 0, INT32_MAX);
    else if (pt_take_if(args, "check")) settings->check = pt_take_switch(args);
    else if (pt_take_if(args, "once")) settings->once = pt_take_switch(args);
    else if (pt_take_if(args, "exclude")) PT_PASS(exclude(md, args));
    else args->next += 2;
  }
  return args->status;
}

static pt_status run_labelmap(pt_md *md, pt_args *args) {
  const int kind = pt_take_choice(args, (const char *[]){"atom", "bond", "angle", "dihedral",
                                                         "improper", "clear", NULL}) -
                   1;
  if (kind == PT_TERM_KINDS) {
    memset(md->labels, 0, (size_t)(md->types + 1) * sizeof *md->labels);
    for (int k = 0; k < PT_TERM_KINDS; k++) pt_free(md->term_labels[k]), md->term_labels[k] = NULL;
  }
  while (pt_more(args)) PT_PASS(pt_take_new_label(md, kind, args));
  return args->status;
}

static pt_status run_timestep(pt_md *md, pt_args *args) {
  const double timestep = pt_take_number(args, "the time step");
  PT_PASS(args->status);
  md->time_then = pt_time_of(md);
  md->step_then = md->step;
  md->timestep = timestep;
  return PT_OK;
}

const pt_command PT_SETTING_COMMANDS[] = {
    {"clear", "", PT_ANY_TIME, run_clear},
    {"echo", "none|screen|log|both", PT_ANY_TIME, run_echo},
    {"log", "$FILE [ append ]", PT_ANY_TIME, run_log, .rehearse = rehearse_log},
    {"units", "lj|real|metal", PT_BEFORE_BOX, run_units},
    {"dimension", "%N", PT_BEFORE_BOX, run_dimension},
    {"boundary", "$X $Y $Z", PT_BEFORE_BOX, run_boundary, check_boundary},
    {"atom_style", "$STYLE ...", PT_BEFORE_BOX, run_atom_style, check_atom_style},
    {"neighbor", "#SKIN bin|nsq|multi", PT_ANY_TIME, run_neighbor},
    {"neigh_modify",
     "{ every %N | delay %N | check|once ?yes/no | exclude ( type|group $I $J | "
     "molecule/intra|molecule/inter $GROUP | none ) | one|page %N | "
     "binsize #SIZE }",
     PT_ANY_TIME, run_neigh_modify},
    {"labelmap", "( atom|bond|angle|dihedral|improper %TYPE $LABEL { %TYPE $LABEL } | clear )",
     PT_AFTER_BOX, run_labelmap},
    {"timestep", "#DT", PT_ANY_TIME, run_timestep},
    {0}};
