/* Keeping every atom in the box, and with the part whose brick it is in. */
#include <stdlib.h>
#include <string.h>

#include "md/engine/engine.h"
#include "md/model/spread.h"

/* Ids are negated, so that the largest finding is the lowest id. */
enum { LOST, NOT_FINITE, LOWEST, HIGHEST = LOWEST + 3, FINDINGS = HIGHEST + 3 };

typedef struct {
  pt_box box;
  double stray;
  pt_flow flow;
} wrapping;

static void wrap_atoms(pt_view atoms, const void *argument) {
  const pt_box box = ((const wrapping *)argument)->box;
  const double stray = ((const wrapping *)argument)->stray;
  const pt_flow flow = ((const wrapping *)argument)->flow;
  const bool shrinks = pt_box_shrinks(&box);
  int64_t *largest = atoms.findings->largest;
  PT_EACH(&atoms.exec, i, atoms.count, {
    pt_xyz *position = &atoms.position[i];
    if (!(pt_dot(*position, *position) < 1e200))
      PT_RAISE(&largest[NOT_FINITE], -atoms.identity[i].id);
    else if (!pt_wrap_atom(&box, &flow, &atoms, i, stray))
      PT_RAISE(&largest[LOST], -atoms.identity[i].id);
    else if (shrinks)
      for (int k = 0; k < 3; k++) {
        PT_RAISE(&largest[LOWEST + k], pt_rank_of(-pt_untilted(&box, position, k)));
        PT_RAISE(&largest[HIGHEST + k], pt_rank_of(pt_untilted(&box, position, k)));
      }
  });
}

static pt_status report_loss(pt_md *md, int64_t id) {
  if (md->thermo.lost == PT_LOST_ERROR)
    return PT_FAIL(PT_ERR_LOST_ATOM,
                   "atom %" PRId64 " left the box at step %" PRId64
                   "; shorten the time step, relax "
                   "the start, or allow it with 'thermo_modify lost ignore'",
                   id, md->step);
  if (md->thermo.lost == PT_LOST_WARN && !md->thermo.warned_of_loss)
    pt_console_warn(md, "atom %" PRId64 " left the box at step %" PRId64 ", and others may follow",
                    id, md->step);
  md->thermo.warned_of_loss = true;
  return PT_OK;
}

static pt_status wrap_and_shrink(pt_md *md, double stray, bool *any_lost) {
  pt_engine *engine = md->engine;
  int64_t found[FINDINGS];
  pt_survey_atoms(md, wrap_atoms, &(wrapping){md->box, stray, md->flow}, FINDINGS, found);
  if (found[NOT_FINITE] != INT64_MIN)
    return PT_FAIL(PT_ERR_NOT_FINITE,
                   "atom %" PRId64 " has no finite position at step %" PRId64 "; look for an "
                   "overstretched bond, or shorten the time step",
                   -found[NOT_FINITE], md->step);
  if (found[LOWEST] != INT64_MIN) {
    pt_xyz lowest, highest;
    for (int k = 0; k < 3; k++) {
      lowest.at[k] = -pt_value_of_rank(found[LOWEST + k]);
      highest.at[k] = pt_value_of_rank(found[HIGHEST + k]);
    }
    pt_box_shrink(&md->box, lowest, highest);
    /* That slants a tilted box's other faces anew, which leaves some atoms outside them. */
    if (md->box.triclinic)
      pt_survey_atoms(md, wrap_atoms, &(wrapping){md->box, stray, md->flow}, FINDINGS, found);
  }
  *any_lost = found[LOST] != INT64_MIN;
  if (*any_lost) PT_PASS(report_loss(md, -found[LOST]));
  if (engine) engine->frame = pt_frame_of(&md->box, engine->sight, engine->bonded);
  return PT_OK;
}

static inline bool is_lost(const pt_box *box, pt_xyz position, double stray) {
  return !pt_wrap(box, &position, &(pt_image){{0}, 0}, stray);
}

static double stray_of(const pt_md *md) { return md->engine->reach + md->neighbor.skin; }

static int owner_at(const pt_engine *engine, pt_xyz position) {
  const pt_frame *frame = &engine->frame;
  return pt_owner_of(&engine->domain, pt_fractions_of(frame, pt_site_of(frame, position)));
}

static int rank_at(const pt_md *md, pt_xyz position, double stray) {
  if (is_lost(&md->box, position, stray)) return -1;
  return pt_layout_rank_of_part(md->ctx, &md->engine->domain.layout,
                                owner_at(md->engine, position));
}

static int keep_if_inside(const void *argument, const pt_atoms *atoms, int64_t atom) {
  const pt_md *md = argument;
  return is_lost(&md->box, *(const pt_xyz *)pt_row(atoms, PT_POSITION, atom), INFINITY)
             ? -1
             : md->ctx->rank;
}

pt_status pt_wrap_store(pt_md *md) {
  bool any_lost = false;
  PT_PASS(wrap_and_shrink(md, INFINITY, &any_lost));
  if (!any_lost) return PT_OK;
  PT_PASS(pt_atoms_send(md->ctx, &md->store.atoms, keep_if_inside, md));
  md->atoms = pt_total(md->ctx, md->store.atoms.count);
  return PT_OK;
}

/* A buffer that goes to or from the part: the numbers of some atoms, and then their records. */
typedef struct {
  int32_t *which;
  void *records;
} parcel;

static pt_status open_parcel(pt_workspace *work, const int32_t *which, int64_t count, parcel *out) {
  const int64_t words = pt_record_words(&work->part->atoms), head = (count + 1) / 2;
  PT_PASS(pt_buffer_reserve(&work->scratch, work->place, head + count * words, sizeof(uint64_t)));
  *out = (parcel){which ? work->scratch.data : NULL, (uint64_t *)work->scratch.data + head};
  if (which) pt_upload(work->place, out->which, which, (size_t)count * sizeof *which);
  return PT_OK;
}

static size_t record_bytes(const pt_workspace *work, int64_t count) {
  return (size_t)(count * pt_record_words(&work->part->atoms)) * sizeof(uint64_t);
}

static pt_status fetch_records(pt_workspace *work, const int32_t *which, int64_t count) {
  parcel box;
  work->records.count = 0;
  if (!pt_list_extend(&work->records, count, record_bytes(work, 1))) return PT_ERR_MEMORY;
  PT_PASS(open_parcel(work, which, count, &box));
  pt_atoms_pack(&work->part->atoms, box.which, count, box.records);
  pt_download(work->place, work->records.items, box.records, record_bytes(work, count));
  return PT_OK;
}

/* With `which` NULL, after the last atom. */
static pt_status place_records(pt_workspace *work, const int32_t *which, int64_t count,
                               const void *records) {
  pt_atoms *atoms = &work->part->atoms;
  parcel box;
  if (count == 0) return PT_OK;
  if (!which) PT_PASS(pt_atoms_reserve(atoms, atoms->count + count));
  PT_PASS(open_parcel(work, which, count, &box));
  pt_upload(work->place, box.records, records, record_bytes(work, count));
  pt_atoms_unpack(atoms, box.which, count, box.records);
  return PT_OK;
}

static int compare_numbers(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

static pt_status pack_leavers(pt_md *md, pt_workspace *work) {
  const pt_view atoms = pt_view_of(work->part);
  const pt_brick brick = pt_brick_of(&md->engine->domain, work->number);
  const pt_frame frame = md->engine->frame;
  const pt_box box = md->box;
  const double stray = stray_of(md);
  const bool has_lost = work->part->found.largest[LOST] != INT64_MIN;
  PT_PASS(pt_buffer_reserve(&work->scratch, work->place, atoms.count, sizeof(int32_t)));
  int32_t *leavers = work->scratch.data;
  pt_findings_begin(work->part);
  PT_EACH(&atoms.exec, i, atoms.count, {
    if (!pt_brick_holds(&brick, pt_fractions_of(&frame, pt_site_of(&frame, atoms.position[i]))) ||
        (has_lost && is_lost(&box, atoms.position[i], stray)))
      leavers[PT_TAKE_TICKET(&atoms.findings->count)] = (int32_t)i;
  });
  pt_findings_end(work->part);

  const int64_t count = work->part->found.count;
  work->leavers.count = work->arrivals.count = 0;
  int32_t *copy = pt_list_extend(&work->leavers, count, sizeof *copy);
  if (!copy) return PT_ERR_MEMORY;
  pt_download(work->place, copy, leavers, (size_t)count * sizeof *copy);
  qsort(copy, (size_t)count, sizeof *copy, compare_numbers);
  return fetch_records(work, copy, count);
}

static pt_xyz position_in(const pt_list *records, int64_t k, size_t size) {
  pt_xyz position;
  memcpy(&position, (const char *)records->items + (size_t)k * size, sizeof position);
  return position;
}

static void post_leavers(pt_md *md, const pt_workspace *work) {
  pt_route *route = &md->engine->migrants;
  const size_t size = route->record_size;
  for (int64_t k = 0; k < work->records.count; k++) {
    const int rank = rank_at(md, position_in(&work->records, k, size), stray_of(md));
    if (rank >= 0) pt_route_add(route, rank, (const char *)work->records.items + (size_t)k * size);
  }
}

static pt_status sort_out_arrivals(pt_engine *engine) {
  const pt_list *received = &engine->migrants.received;
  const size_t size = engine->migrants.record_size;
  for (int64_t k = 0; k < received->count; k++) {
    const int owner = owner_at(engine, position_in(received, k, size));
    PT_PASS(pt_list_append(&engine->work[owner - engine->domain.layout.first_local].arrivals,
                           (const char *)received->items + (size_t)k * size, size));
  }
  return PT_OK;
}

/* The last atoms move into the holes, which are given in rising order. */
static pt_status close_holes(pt_workspace *work, const int32_t *holes, int64_t count) {
  pt_atoms *atoms = &work->part->atoms;
  int32_t *movers = NULL;
  int64_t moves = 0, later = count;
  PT_PASS(PT_NEW(movers, count));
  for (int64_t atom = atoms->count - 1; atom >= atoms->count - count; atom--) {
    if (later > 0 && holes[later - 1] == atom) later--;
    else movers[moves++] = (int32_t)atom;
  }
  pt_status status = fetch_records(work, movers, moves);
  if (status == PT_OK) status = place_records(work, holes, moves, work->records.items);
  atoms->count -= count;
  pt_free(movers);
  return status;
}

static pt_status settle_arrivals(pt_md *md, pt_workspace *work) {
  const int32_t *holes = work->leavers.items;
  const char *arrivals = work->arrivals.items;
  const int64_t filled = pt_min(work->leavers.count, work->arrivals.count);
  (void)md;
  PT_PASS(place_records(work, holes, filled, arrivals));
  if (work->arrivals.count > filled)
    return place_records(work, NULL, work->arrivals.count - filled,
                         arrivals + record_bytes(work, filled));
  return close_holes(work, holes + filled, work->leavers.count - filled);
}

pt_status pt_migrate(pt_md *md) {
  pt_engine *engine = md->engine;
  bool any_lost = false;
  PT_PASS(wrap_and_shrink(md, stray_of(md), &any_lost));
  if (engine->domain.layout.parts == 1 && !any_lost) return PT_OK;

  pt_status status = pt_on_workspaces(md, pack_leavers, NULL);
  for (int k = 0; k < md->part_count && status == PT_OK; k++) post_leavers(md, &engine->work[k]);
  PT_PASS(pt_route_exchange(md->ctx, &engine->migrants, status));
  status = sort_out_arrivals(engine);
  if (status == PT_OK) status = pt_on_workspaces(md, settle_arrivals, NULL);
  PT_PASS(pt_agree(md->ctx, status));
  if (!any_lost) return PT_OK;
  int64_t count = 0;
  for (int k = 0; k < md->part_count; k++) count += md->parts[k].atoms.count;
  md->atoms = pt_total(md->ctx, count);
  return PT_OK;
}

static int rank_of_atom(const void *md, const pt_atoms *atoms, int64_t atom) {
  return rank_at(md, *(const pt_xyz *)pt_row(atoms, PT_POSITION, atom), INFINITY);
}

/* A piece at a time, so that no third copy of the atoms is needed. */
static pt_status take_from_store(pt_md *md, pt_workspace *work) {
  enum { PIECE = 4096 };
  const pt_atoms *store = &md->store.atoms;
  const pt_xyz *positions = store->columns[PT_POSITION].data;
  work->leavers.count = 0;
  for (int32_t atom = 0; atom < store->count; atom++)
    if (owner_at(md->engine, positions[atom]) == work->number)
      PT_PASS(PT_APPEND(&work->leavers, atom));
  PT_PASS(pt_atoms_reserve(&work->part->atoms, work->leavers.count));
  PT_PASS(pt_list_reserve(&work->records, PIECE, record_bytes(work, 1)));
  for (int64_t done = 0; done < work->leavers.count; done += PIECE) {
    const int64_t count = pt_min(PIECE, work->leavers.count - done);
    pt_atoms_pack(store, (const int32_t *)work->leavers.items + done, count, work->records.items);
    PT_PASS(place_records(work, NULL, count, work->records.items));
  }
  return PT_OK;
}

pt_status pt_deal_atoms(pt_md *md) {
  pt_engine *engine = md->engine;
  pt_atoms *store = &md->store.atoms;
  PT_PASS(pt_domain_cut(md->ctx, &engine->domain, &engine->frame, store->columns[PT_POSITION].data,
                        store->count));
  PT_PASS(pt_atoms_send(md->ctx, store, rank_of_atom, md));
  const pt_status status = pt_agree(md->ctx, pt_on_workspaces(md, take_from_store, NULL));
  if (status == PT_OK) pt_atoms_clear(store);
  for (int k = 0; k < md->part_count && status != PT_OK; k++) pt_atoms_clear(&md->parts[k].atoms);
  engine->cut_at = engine->rebuilds;
  return status;
}

pt_status pt_collect_atoms(pt_md *md) {
  pt_status status = PT_OK;
  for (int k = 0; k < md->part_count; k++) {
    if (status == PT_OK) status = pt_atoms_append(&md->store.atoms, &md->parts[k].atoms);
    pt_atoms_clear(&md->parts[k].atoms);
  }
  return status;
}
