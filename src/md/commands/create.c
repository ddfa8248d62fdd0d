/* The command create_atoms. It numbers them as one rank of lmp does. */
#include "md/commands/command.h"
#include "md/model/region.h"
#include "md/model/scatter.h"
#include "md/modules/module.h"

#define MOST_CELLS 1e13

typedef struct {
  int type;
  const pt_region *region;              /* or NULL */
  int basis_types[PT_MOST_BASIS_ATOMS]; /* or 0 */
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

static pt_status add_atom(pt_md *md, int type, pt_xyz position) {
  pt_atoms *table = &md->store.atoms;
  PT_PASS(pt_atoms_add(table));
  *(pt_xyz *)pt_row(table, PT_POSITION, table->count - 1) = position;
  *(pt_identity *)pt_row(table, PT_IDENTITY, table->count - 1) = (pt_identity){0, type, 1};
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
  double sites = md->lattice.basis_count / fabs(pt_cell_volume(&md->lattice));
  if (region && (region->shape != PT_BLOCK || region->outside || box->triclinic)) return 0;
  for (int k = 0; k < box->dimension; k++) {
    const pt_box *limits = region ? &region->box : box;
    const double length =
        fmin(box->hi.at[k], limits->hi.at[k]) - fmax(box->lo.at[k], limits->lo.at[k]);
    sites *= fmax(length, 0) / md->lattice.constant;
  }
  return sites;
}

/* Each rank takes a run of cells, so that the sites come in order over the ranks. */
static pt_status fill_lattice(pt_md *md, const order *wanted) {
  const pt_lattice *lattice = &md->lattice;
  int64_t first[3], n[3];
  if (!lattice->basis_count)
    return PT_FAIL(PT_ERR_INPUT, "there is no lattice to put atoms on; put 'lattice' first");
  PT_PASS(find_cells(md, wanted->region, first, n));
  PT_PASS(pt_check_room_for_atoms(md, count_sites(md, wanted->region)));
  const int64_t cells = n[0] * n[1] * n[2],
                end = pt_share_start(cells, md->ctx->rank + 1, md->ctx->ranks);
  for (int64_t k = pt_share_start(cells, md->ctx->rank, md->ctx->ranks); k < end; k++) {
    const int64_t x = first[0] + k % n[0], y = first[1] + k / n[0] % n[1],
                  z = first[2] + k / n[0] / n[1];
    const pt_xyz cell = {{(double)x, (double)y, (double)z}};
    for (int site = 0; site < lattice->basis_count; site++) {
      const pt_xyz position = pt_lattice_position(lattice, pt_plus(cell, lattice->basis[site]));
      if (is_in_box(&md->box, position) &&
          (!wanted->region || pt_region_holds(md, wanted->region, position)))
        PT_PASS(add_atom(md, wanted->basis_types[site] ? wanted->basis_types[site] : wanted->type,
                         position));
    }
  }
  return PT_OK;
}

static pt_status place_at_random(pt_md *md, pt_args *args, int type) {
  pt_scattering wanted = {pt_take_whole(args, "the number of atoms", 0, PT_LARGEST_ID)};
  wanted.seed = (int32_t)pt_take_whole(args, "a seed", 1, INT32_MAX - 1);
  if (!pt_take_if(args, "NULL")) wanted.region = pt_take_region(md, args);
  wanted.clearance = pt_length_units(md, args).at[0] * pt_at_least_or(args, "overlap", 0, 0);
  wanted.most_tries = pt_whole_or(args, "maxtry", 1, INT32_MAX, 1000);
  PT_PASS(args->status);
  PT_PASS(pt_check_room_for_atoms(md, (double)wanted.count));
  pt_list positions = {0};
  pt_status status = pt_scatter(md, &wanted, &positions);
  for (int64_t k = 0; k < positions.count && status == PT_OK; k++)
    status = add_atom(md, type, ((pt_xyz *)positions.items)[k]);
  pt_list_free(&positions);
  return status;
}

static void take_basis_types(const pt_md *md, pt_args args, order *wanted, pt_status *status) {
  for (int word = args.next; word < args.count; word++) {
    if (!args.options[word] || !pt_same(args.words[word], "basis")) continue;
    args.next = word + 1;
    const int64_t atom = pt_take_whole(&args, "a basis atom", 1, md->lattice.basis_count);
    wanted->basis_types[atom - 1] = pt_take_atom_type(md, &args);
  }
  *status = args.status;
}

static pt_status place_atoms(pt_md *md, pt_args *args) {
  order wanted = {pt_take_atom_type(md, args)};
  if (pt_take_if(args, "random")) return place_at_random(md, args, wanted.type);
  if (pt_has_option(args, "overlap") || pt_has_option(args, "maxtry"))
    PT_REJECT(args, "overlap and maxtry are for 'random'; leave them out");
  if (pt_take_if(args, "region")) wanted.region = pt_take_region(md, args);
  take_basis_types(md, *args, &wanted, &args->status);
  PT_PASS(args->status);
  if (!pt_take_if(args, "single")) return fill_lattice(md, &wanted);
  const pt_xyz position = pt_scaled(pt_length_units(md, args), pt_take_xyz(args));
  if (is_in_box(&md->box, position))
    return md->ctx->rank == 0 ? add_atom(md, wanted.type, position) : PT_OK;
  pt_console_warn(md, "the single atom lies outside the box, so it is not made");
  return PT_OK;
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
  for (int64_t k = 0; k < pt_module_count(md); k++) {
    pt_module *module = pt_any_module(md, k);
    if (module->style->adopt) module->style->adopt(md, module, old);
  }
  pt_recount(md);
  pt_console_print(md, "Created %" PRId64 " atoms\n", md->atoms - before);
  return PT_OK;
}

const pt_command PT_CREATION_COMMANDS[] = {
    {"create_atoms",
     "$TYPE ( box | region $ID | single #X #Y #Z | random %N %SEED $REGION ) { basis %ATOM $TYPE | "
     "overlap #DISTANCE | maxtry %N | units lattice|box }",
     PT_AFTER_BOX, run_create_atoms, .only_moves_atoms = true},
    {0}};
