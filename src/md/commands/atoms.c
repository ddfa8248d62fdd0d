/* Commands that make and delete atoms. They number them as one rank of lmp does. */
#include "comm/directory.h"
#include "md/commands/command.h"
#include "md/model/region.h"
#include "md/model/spread.h"
#include "md/modules/module.h"

#define MOST_CELLS 1e13

typedef struct {
  int type;
  const pt_region *region; /* or NULL */
} order;

/* A site on a periodic face is made once, on the low side, whichever way it was rounded. */
static bool is_in_box(const pt_box *box, pt_xyz position) {
  for (int k = 0; k < 3; k++) {
    const double slack = pt_is_periodic(box, k) ? 1e-6 * (box->hi.at[k] - box->lo.at[k]) : 0;
    const double at = pt_untilted(box, &position, k);
    if (at < box->lo.at[k] - slack || at >= box->hi.at[k] - 2 * slack) return false;
  }
  return true;
}

static pt_status add_atom(pt_md *md, const order *wanted, pt_xyz position) {
  pt_atoms *table = &md->store.atoms;
  if (!is_in_box(&md->box, position)) return PT_OK;
  if (wanted->region && !pt_region_holds(md, wanted->region, position)) return PT_OK;
  PT_PASS(pt_atoms_add(table));
  *(pt_xyz *)pt_row(table, PT_POSITION, table->count - 1) = position;
  *(pt_identity *)pt_row(table, PT_IDENTITY, table->count - 1) = (pt_identity){0, wanted->type, 1};
  return PT_OK;
}

static pt_status find_cells(const pt_md *md, const pt_region *region, int64_t *first,
                            int64_t *counts) {
  pt_xyz ends[2], limits[2], lo = {{INFINITY, INFINITY, INFINITY}}, hi = pt_times(-1, lo);
  pt_box_bounds(&md->box, &ends[0], &ends[1]);
  if (region) pt_region_bounds(region, &limits[0], &limits[1]);
  for (int k = 0; k < 3 && region; k++) {
    ends[0].at[k] = fmin(fmax(ends[0].at[k], limits[0].at[k]), ends[1].at[k]);
    ends[1].at[k] = fmax(fmin(ends[1].at[k], limits[1].at[k]), ends[0].at[k]);
  }
  for (int k = 0; k < 8; k++) {
    const pt_xyz corner = {{ends[k & 1].at[0], ends[k >> 1 & 1].at[1], ends[k >> 2].at[2]}};
    pt_enclose(&lo, &hi, pt_lattice_cells(&md->lattice, corner));
  }
  double cells = 1;
  for (int k = 0; k < 3; k++) {
    cells *= hi.at[k] - lo.at[k] + 3;
    if (!(cells < MOST_CELLS && fabs(lo.at[k]) < MOST_CELLS))
      return PT_FAIL(PT_ERR_INPUT, "the box spans over %g cells of the lattice; check their sizes",
                     MOST_CELLS);
    first[k] = (int64_t)floor(lo.at[k]) - 1;
    counts[k] = (int64_t)floor(hi.at[k]) + 2 - first[k];
  }
  return PT_OK;
}

/* About how many sites there are; 0 for a region that may be mostly empty. */
static double count_sites(const pt_md *md, const pt_region *region) {
  const pt_box *box = &md->box;
  double sites = md->lattice.style->basis_count;
  if (region && (region->shape != PT_BLOCK || region->outside || box->triclinic)) return 0;
  for (int k = 0; k < box->dimension; k++) {
    const pt_box *limits = region ? &region->box : box;
    const double length =
        fmin(box->hi.at[k], limits->hi.at[k]) - fmax(box->lo.at[k], limits->lo.at[k]);
    sites *= fmax(length, 0) / (md->lattice.constant * md->lattice.edges.at[k]);
  }
  return sites;
}

/* Each rank takes a run of cells, so that the sites come in order over the ranks. */
static pt_status fill_lattice(pt_md *md, const order *wanted) {
  const pt_lattice_style *style = md->lattice.style;
  int64_t first[3], n[3];
  if (!style)
    return PT_FAIL(PT_ERR_INPUT, "there is no lattice to put atoms on; put 'lattice' first");
  PT_PASS(find_cells(md, wanted->region, first, n));
  PT_PASS(pt_check_room_for_atoms(md, count_sites(md, wanted->region)));
  const int64_t cells = n[0] * n[1] * n[2],
                end = pt_share_start(cells, md->ctx->rank + 1, md->ctx->ranks);
  for (int64_t k = pt_share_start(cells, md->ctx->rank, md->ctx->ranks); k < end; k++) {
    const int64_t x = first[0] + k % n[0], y = first[1] + k / n[0] % n[1],
                  z = first[2] + k / n[0] / n[1];
    const pt_xyz cell = {{(double)x, (double)y, (double)z}};
    for (int site = 0; site < style->basis_count; site++)
      PT_PASS(add_atom(md, wanted,
                       pt_lattice_position(&md->lattice, pt_plus(cell, style->basis[site]))));
  }
  return PT_OK;
}

static pt_status place_atoms(pt_md *md, pt_args *args) {
  order wanted = {pt_take_atom_type(md, args)};
  if (pt_take_if(args, "region")) wanted.region = pt_take_region(md, args);
  PT_PASS(args->status);
  if (!pt_take_if(args, "single")) return fill_lattice(md, &wanted);
  const pt_xyz position = pt_scaled(pt_length_units(md, args), pt_take_xyz(args));
  if (!is_in_box(&md->box, position))
    pt_console_warn(md, "the single atom lies outside the box, so it is not made");
  return md->ctx->rank == 0 ? add_atom(md, &wanted, position) : PT_OK;
}

static pt_status run_create_atoms(pt_md *md, pt_args *args) {
  pt_atoms *table = &md->store.atoms;
  const int64_t old = table->count, before = md->atoms;
  int64_t spans[PT_SPANS];
  pt_find_spans(md, spans);
  const pt_status status = pt_agree(md->ctx, place_atoms(md, args));
  if (status != PT_OK) table->count = old;
  PT_PASS(status);
  int64_t made = pt_total_before(md->ctx, table->count - old);
  for (int64_t i = old; i < table->count; i++) {
    *(int64_t *)pt_row(table, PT_SEQUENCE, i) = spans[PT_SEQUENCE_SPAN] + made++;
    ((pt_identity *)pt_row(table, PT_IDENTITY, i))->id = spans[PT_ID_SPAN] + made;
  }
  for (int64_t k = 0; k < md->computes.count; k++) {
    pt_module *compute = pt_module_at(&md->computes, k);
    if (compute->style->adopt) compute->style->adopt(md, compute, old);
  }
  pt_recount(md);
  pt_console_print(md, "Created %" PRId64 " atoms\n", md->atoms - before);
  return PT_OK;
}

static double sequence_of(const void *unused, const pt_atoms *atoms, int64_t atom) {
  (void)unused;
  return (double)*(const int64_t *)pt_row(atoms, PT_SEQUENCE, atom);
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
  args->next++;
  const pt_region *region = pt_take_region(md, args);
  PT_PASS(args->status);
  PT_PASS(pt_atoms_sort(md->ctx, &md->store.atoms, sequence_of, NULL));
  pt_view atoms = pt_view_of(&md->store);
  int64_t doomed = 0;
  for (int64_t i = 0; i < atoms.count; i++)
    if (pt_region_holds(md, region, atoms.position[i])) atoms.identity[i].groups = 0, doomed++;
  doomed = pt_total(md->ctx, doomed);
  PT_PASS(fill_holes(md, md->atoms - doomed));
  PT_PASS(pt_atoms_send(md->ctx, &md->store.atoms, keep_if_grouped, md->ctx));
  atoms = pt_view_of(&md->store);
  for (int64_t i = 0; i < atoms.count && md->atom_style->term_kinds == 0; i++)
    atoms.identity[i].id = 1 + *(const int64_t *)pt_row(atoms.table, PT_SEQUENCE, i);
  pt_recount(md);
  pt_console_print(md, "Deleted %" PRId64 " atoms, new total = %" PRId64 "\n", doomed, md->atoms);
  return PT_OK;
}

const pt_command PT_ATOM_COMMANDS[] = {
    {"create_atoms", "$TYPE ( box | region $ID | single #X #Y #Z ) [ units lattice|box ]",
     PT_AFTER_BOX, run_create_atoms, .only_moves_atoms = true},
    {"delete_atoms", "region $ID", PT_AFTER_BOX, run_delete_atoms, .only_moves_atoms = true},
    {0}};
