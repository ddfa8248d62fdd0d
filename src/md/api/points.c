/* Makes a simulation of a caller's points. */
#include "md/api/points.h"

#include "md/model/spread.h"

static pt_status check_shape(const pt_md_points *points) {
  const double *lengths = points->lengths, *tilts = points->tilts;
  if (points->count < 0 || points->count > PT_MOST_SITES || (points->count && !points->positions))
    return PT_FAIL(PT_ERR_INPUT,
                   "pt_md_points has a count of %" PRId64 ", or no positions; correct that",
                   points->count);
  if (!(points->cutoff > 0 && points->cutoff < 1e19))
    return PT_FAIL(PT_ERR_INPUT, "the cutoff cannot be %g; give a finite one above 0",
                   points->cutoff);
  for (int k = 0; k < 3; k++)
    if (!(lengths[k] >= 0) || !isfinite(tilts[k]) || (tilts[k] != 0 && lengths[1 + (k > 0)] == 0))
      return PT_FAIL(
          PT_ERR_INPUT,
          "a length is negative, or an edge that is not periodic has a tilt; correct the box");
  if (points->partner_limit < 0 || points->partner_limit > INT16_MAX ||
      (points->partner_limit && points->count && (!points->partners || !points->marks)))
    return PT_FAIL(PT_ERR_INPUT,
                   "partner_limit is %" PRId64 "; give from 0 to %d, with partners and marks",
                   points->partner_limit, INT16_MAX);
  return PT_OK;
}

static pt_status open_box(pt_md *md, const pt_md_points *points) {
  pt_box *box = &md->box;
  const double *lengths = points->lengths, *tilts = points->tilts;
  const double shared[] = {points->cutoff, lengths[0], lengths[1], lengths[2],
                           tilts[0],       tilts[1],   tilts[2]};
  for (size_t k = 0; k < PT_COUNT_OF(shared); k++)
    if (pt_any(md->ctx, pt_largest(md->ctx, shared[k]) != shared[k]))
      return PT_FAIL(PT_ERR_INPUT,
                     "the ranks give different boxes or cutoffs; give the same on all");
  for (int k = 0; k < 3; k++) {
    box->hi.at[k] = lengths[k] > 0 ? lengths[k] : points->cutoff;
    box->faces[k][0] = box->faces[k][1] = lengths[k] > 0 ? 'p' : 's';
  }
  box->xy = tilts[0], box->xz = tilts[1], box->yz = tilts[2];
  box->triclinic = box->xy != 0 || box->xz != 0 || box->yz != 0;
  PT_PASS(pt_check_box(box));
  PT_PASS(pt_md_open_box(md, 1));
  md->masses[1] = 1;
  md->neighbor.skin = 0;
  return PT_OK;
}

static pt_status add_point(pt_atoms *atoms, const pt_md_points *points, int64_t k, int64_t id,
                           int64_t origin) {
  if (id < 1 || id > PT_LARGEST_ID)
    return PT_FAIL(PT_ERR_INPUT, "an id cannot be %" PRId64 "; give from 1 to 2^53", id);
  const pt_xyz position = {
      {points->positions[3 * k], points->positions[3 * k + 1], points->positions[3 * k + 2]}};
  if (!isfinite(pt_dot(position, position)))
    return PT_FAIL(PT_ERR_INPUT, "the position of atom %" PRId64 " is not finite; correct it", id);
  PT_PASS(pt_atoms_add(atoms));
  *(pt_xyz *)pt_row(atoms, PT_POSITION, k) = position;
  *(pt_identity *)pt_row(atoms, PT_IDENTITY, k) = (pt_identity){id, 1, 1};
  *(int64_t *)pt_row(atoms, PT_SEQUENCE, k) = origin;
  uint64_t *specials = pt_row(atoms, PT_SPECIALS, k);
  if (!specials) return PT_OK;
  for (int64_t place = k * points->partner_limit; place < (k + 1) * points->partner_limit;
       place++) {
    const int64_t partner = points->partners[place];
    if (partner == 0) continue;
    if (partner < 0 || partner > PT_LARGEST_ID || points->marks[place] < 1 ||
        points->marks[place] > 3)
      return PT_FAIL(PT_ERR_INPUT,
                     "a partner of atom %" PRId64 " has a wrong id or mark; give marks from 1 to 3",
                     id);
    *specials++ = (uint64_t)partner | (uint64_t)points->marks[place] << PT_SPECIAL_SHIFT;
  }
  return PT_OK;
}

pt_status pt_load_points(pt_md *md, const pt_md_points *points) {
  pt_context *ctx = md->ctx;
  pt_atoms *atoms = &md->store.atoms;
  PT_PASS(pt_agree(ctx, check_shape(points)));
  PT_PASS(open_box(md, points));
  int64_t width = points->partner_limit;
  pt_maxima(ctx, &width, 1);
  atoms->widths[PT_SPECIALS] = (int)width;
  const int64_t before = pt_total_before(ctx, points->count);
  pt_status status = PT_OK;
  for (int64_t k = 0; k < points->count && status == PT_OK; k++)
    status = add_point(atoms, points, k, points->ids ? points->ids[k] : before + k + 1,
                       k * ctx->ranks + ctx->rank);
  PT_PASS(pt_agree(ctx, status));
  PT_PASS(pt_atoms_go_home(ctx, atoms));
  const pt_identity *who = atoms->columns[PT_IDENTITY].data;
  for (int64_t k = 1; k < atoms->count && status == PT_OK; k++)
    if (who[k].id == who[k - 1].id)
      status = PT_FAIL(PT_ERR_INPUT, "two atoms have the id %" PRId64 "; change one", who[k].id);
  pt_recount(md);
  md->special_depth =
      0; /* which is what a run without bonds wants, so it leaves the column alone */
  return pt_agree(ctx, status);
}
