#include "md/engine/inspect.h"

pt_status pt_sighted_rows(pt_md *md, pt_workspace *work, double cutoff, pt_rows *rows) {
  *rows = work->full.rows;
  if (cutoff == 0 && md->pair.style && pt_uses_full_list(md, work)) return PT_OK;
  *rows = work->sighted.rows;
  if (cutoff == work->sighted_cutoff) return PT_OK;
  pt_sites then = work->sites;
  pt_list_rules rules = work->rules;
  then.sites = work->sites_then;
  if (cutoff > 0) rules.reach = cutoff + md->neighbor.skin;
  if (cutoff > 0 && rules.reaches2) {
    const int64_t kinds = (int64_t)md->types * md->types;
    const double *usual = rules.reaches2, reach2 = rules.reach * rules.reach;
    PT_PASS(pt_buffer_reserve(&work->scratch, work->place, kinds, sizeof(double)));
    double *own = work->scratch.data;
    PT_FOR(&work->place->exec, k, kinds, own[k] = usual[k] < 0 ? usual[k] : reach2;);
    rules.reaches2 = own;
  }
  work->sighted_cutoff = -1;
  PT_PASS(pt_full_list_build(&work->sighted, work->place, &then, &rules));
  work->sighted_cutoff = cutoff;
  *rows = work->sighted.rows;
  return PT_OK;
}

enum { ENTRIES, COUNTS, SITES, IDENTITIES, SEQUENCES, ARRAYS };

typedef struct {
  pt_md *md;
  const pt_inspection *inspection;
} job;

static void look_at_atoms(const job *all, const pt_workspace *work, void *const *arrays,
                          int32_t capacity, pt_surroundings atom) {
  const pt_inspection *wanted = all->inspection;
  const pt_rows rows = {arrays[ENTRIES], arrays[COUNTS], capacity};
  const pt_site *sites = arrays[SITES];
  const pt_identity *who = arrays[IDENTITIES];
  const int width = wanted->column ? work->part->atoms.widths[wanted->column] : 0;
  for (int64_t i = 0; i < work->sites.owned; i++, atom.values += width) {
    if (!(who[i].groups & wanted->group)) continue;
    atom.who = who[i], atom.site = sites[i].xyz, atom.count = 0;
    atom.sequence = ((const int64_t *)arrays[SEQUENCES])[i];
    for (int side = PT_INTERIOR; side <= PT_BOUNDARY; side++)
      for (int32_t k = 0; k < rows.counts[2 * i + side]; k++) {
        const uint32_t entry = *pt_entry(&rows, i, side, k);
        const int32_t j = pt_entry_site(entry);
        const pt_xyz d = pt_minus(sites[j].xyz, atom.site);
        if (pt_dot(d, d) < wanted->within * wanted->within &&
            !(all->md->engine->dropped_marks >> pt_entry_mark(entry) & 1))
          atom.neighbors[atom.count++] =
              (pt_sighting){pt_dot(d, d), d, who[j], pt_entry_mark(entry)};
      }
    wanted->look(wanted->argument, &atom);
  }
}

static pt_status inspect_part(void *argument, int part) {
  const job *all = argument;
  pt_workspace *work = &all->md->engine->work[part];
  const pt_atoms *table = &work->part->atoms;
  const int column = all->inspection->column;
  const int64_t owned = work->sites.owned, sites = owned + work->sites.ghosts;
  const int64_t values = column ? owned * table->widths[column] : 0;
  pt_rows rows;
  PT_PASS(pt_sighted_rows(all->md, work, all->inspection->cutoff, &rows));
  void *arrays[ARRAYS] = {rows.entries, rows.counts, work->sites.sites.data,
                          work->sites.identities.data, table->columns[PT_SEQUENCE].data};
  const int64_t bytes[ARRAYS] = {
      4 * pt_divide_up(owned, PT_ROWS_TOGETHER) * PT_ROWS_TOGETHER * rows.capacity, 8 * owned,
      sites * (int64_t)sizeof(pt_site), sites * (int64_t)sizeof(pt_identity), 8 * owned};
  char *copies[ARRAYS] = {NULL};
  pt_surroundings atom = {0};
  pt_status status;
  for (int k = 0; k < ARRAYS && pt_is_device(work->place); k++) {
    PT_TRY(PT_NEW(copies[k], bytes[k]));
    pt_download(work->place, copies[k], arrays[k], (size_t)bytes[k]);
    arrays[k] = copies[k];
  }
  PT_TRY(PT_NEW(atom.neighbors, rows.capacity));
  PT_TRY(PT_NEW(atom.values, values));
  look_at_atoms(all, work, arrays, rows.capacity, atom);
  pt_upload(work->place, table->columns[column].data, atom.values, (size_t)values * sizeof(double));
done:
  for (int k = 0; k < ARRAYS; k++) pt_free(copies[k]);
  pt_free(atom.neighbors);
  pt_free(atom.values);
  return status;
}

pt_status pt_inspect(pt_md *md, const pt_inspection *inspection) {
  job all = {md, inspection};
  if (inspection->column)
    return pt_run_parts(md->ctx, md->part_count, &(pt_task){inspect_part, &all});
  for (int k = 0; k < md->part_count; k++) PT_PASS(inspect_part(&all, k));
  return PT_OK;
}

pt_status pt_inspect_for(pt_md *md, pt_module *compute,
                         void (*look)(void *compute, const pt_surroundings *atom)) {
  const double usual = md->engine->pair.cutoff,
               within = compute->sight > DBL_MIN ? compute->sight : usual;
  if (within == 0)
    return PT_FAIL(PT_ERR_INPUT, "compute %s has no cutoff; add a pair style, such as zero",
                   compute->style->name);
  return pt_agree(md->ctx,
                  pt_inspect(md, &(pt_inspection){within > usual ? within : 0, within,
                                                  compute->group, compute->column, look, compute}));
}
