#include "md/formats/potential_file.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "md/md.h"

#define KCAL_PER_MOL_IN_EV 23.060549

static void locate(const char *name, char path[PATH_MAX]) {
  const char *folders = getenv("LAMMPS_POTENTIALS"), *slash = strrchr(name, '/');
  if (access(name, F_OK) == 0) folders = NULL;
  while (folders && *folders) {
    const size_t length = strcspn(folders, ":");
    snprintf(path, PATH_MAX, "%.*s/%s", (int)length, folders, slash ? slash + 1 : name);
    if (length && access(path, F_OK) == 0) return;
    folders += length + (folders[length] == ':');
  }
  snprintf(path, PATH_MAX, "%s", name);
}

pt_status pt_read_potential(pt_md *md, const char *name, pt_potential_parser *parse, void *result) {
  char path[PATH_MAX] = "";
  pt_shared_file text;
  if (md->ctx->rank == 0) locate(name, path);
  pt_broadcast(md->ctx, path, sizeof path);
  pt_status status = pt_shared_open(md->ctx, &text, path);
  if (status == PT_OK) {
    status = parse(md, &text, result);
    if (status == PT_ERR_INPUT) pt_hint_at_decimal_comma(text.last.begin, text.last.end);
    md->session.script.failure_is_placed = status == PT_ERR_INPUT;
  }
  pt_shared_close(&text);
  return status == PT_OK ? pt_history_confirm(md, NULL, text.hash) : status;
}

pt_status pt_energy_unit_of(const pt_md *md, const pt_shared_file *text, pt_span line,
                            double *unit) {
  *unit = 1;
  while (pt_span_length(line) > 0 && !pt_span_is(pt_take_word(&line), "UNITS:")) continue;
  const pt_span units = pt_take_word(&line);
  const char *ours = md->units->name;
  if (pt_span_length(units) == 0 || pt_span_is(units, ours)) return PT_OK;
  if (pt_span_is(units, "metal") && strcmp(ours, "real") == 0) *unit = KCAL_PER_MOL_IN_EV;
  else if (pt_span_is(units, "real") && strcmp(ours, "metal") == 0) *unit = 1 / KCAL_PER_MOL_IN_EV;
  else
    return PT_REFUSE_SHARED(text,
                            "the file is in units " PT_QUOTE " and the script in '%s'; "
                            "change the command 'units'",
                            PT_QUOTED(units), ours);
  return PT_OK;
}

const char *pt_take_joint_file(const pt_md *md, pt_args *args) {
  const pt_range first = pt_take_atom_types(md, args), second = pt_take_atom_types(md, args);
  const char *name = pt_take_text(args, "a potential file");
  if (first.last - first.first + second.last - second.first != 2 * (md->types - 1))
    PT_REJECT(args, "this file is for all types at once; start with 'pair_coeff * *'");
  return name;
}
