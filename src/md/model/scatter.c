#include "md/model/scatter.h"

#include "md/model/stream.h"
#include "numeric/bits.h"

enum { BATCH = 1024, WARM_UP = 30 };

/* Points in hashed cells that are as wide as the clearance. Starts as {0}. */
typedef struct {
  pt_box box;
  double clearance;
  int64_t cells[3], chains;
  int64_t *heads; /* of the chains, counted from 1 */
  pt_list points;
} crowd;

typedef struct {
  pt_xyz position;
  int64_t next;
} point;

static pt_status open_crowd(crowd *all, const pt_box *box, double clearance, int64_t count) {
  const pt_edges edges = pt_edges_of(box);
  *all = (crowd){*box, clearance, .chains = 2 * count + 1};
  for (int k = 0; k < 3; k++)
    all->cells[k] =
        (int64_t)fmax(fmin(pt_widths(&edges).at[k] / clearance, k < box->dimension ? 1e6 : 1), 1);
  return PT_NEW(all->heads, all->chains);
}

/* Of the cell that lies `step` from the position's, where 13 is no step. */
static int64_t *head_of(const crowd *all, pt_xyz position, int step) {
  int64_t cell = 0;
  for (int k = 0; k < 3; k++, step /= 3) {
    const double count = (double)all->cells[k],
                 at = floor(pt_fraction_of(&all->box, position, k) * count);
    const double inside = pt_is_periodic(&all->box, k) ? at - count * floor(at / count) : at;
    const int64_t own = (int64_t)fmax(fmin(inside, count - 1), 0);
    cell = cell * all->cells[k] + (own + step % 3 - 1 + all->cells[k]) % all->cells[k];
  }
  return &all->heads[pt_mix((uint64_t)cell) % (uint64_t)all->chains];
}

static pt_status join(crowd *all, pt_xyz position) {
  int64_t *head = head_of(all, position, 13);
  const point fresh = {position, *head};
  PT_PASS(PT_APPEND(&all->points, fresh));
  *head = all->points.count;
  return PT_OK;
}

static bool is_crowded(const crowd *all, pt_xyz position) {
  const pt_edges edges = pt_edges_of(&all->box);
  const bool periodic[] = {pt_is_periodic(&all->box, 0), pt_is_periodic(&all->box, 1),
                           pt_is_periodic(&all->box, 2)};
  const point *points = all->points.items;
  for (int step = 0; step < 27 && points; step++)
    for (int64_t k = *head_of(all, position, step); k; k = points[k - 1].next) {
      pt_xyz d = pt_minus(position, points[k - 1].position);
      d = pt_plus(d, pt_along(&edges, pt_rounded_shift(&edges, periodic, d, (pt_xyz){{0, 0, 0}})));
      if (pt_dot(d, d) < all->clearance * all->clearance) return true;
    }
  return false;
}

/* Every rank walks the one stream, and tests its places against its own old atoms. */
typedef struct {
  const pt_scattering *wanted;
  pt_stream_of_numbers stream;
  pt_xyz lo, hi;
  crowd old, fresh;
  pt_xyz places[BATCH];
  int64_t is_taken[BATCH];
  int64_t tried, tries, made; /* atoms so far, places for the present one, and atoms again */
} search;

static void draw_places(pt_md *md, search *s) {
  for (int k = 0; k < BATCH; k++) {
    pt_xyz *place = &s->places[k];
    for (int axis = 0; axis < 3; axis++)
      place->at[axis] = s->lo.at[axis] + pt_draw(&s->stream) * (s->hi.at[axis] - s->lo.at[axis]);
    if (md->box.dimension == 2) place->at[2] = 0;
    s->is_taken[k] = s->wanted->region && !pt_region_holds(md, s->wanted->region, *place);
    for (int axis = 0; axis < md->box.dimension && md->box.triclinic; axis++)
      s->is_taken[k] |= floor(pt_fraction_of(&md->box, *place, axis)) != 0;
    s->is_taken[k] = s->is_taken[k] || is_crowded(&s->old, *place);
  }
  if (s->wanted->clearance > 0) pt_maxima(md->ctx, s->is_taken, BATCH);
}

static pt_status try_places(const pt_context *ctx, search *s, pt_list *positions) {
  const pt_scattering *wanted = s->wanted;
  for (int k = 0; k < BATCH && s->tried < wanted->count; k++) {
    const bool fits = !s->is_taken[k] && !is_crowded(&s->fresh, s->places[k]);
    if (fits && wanted->clearance > 0) PT_PASS(join(&s->fresh, s->places[k]));
    if (fits && s->tried >= pt_share_start(wanted->count, ctx->rank, ctx->ranks) &&
        s->tried < pt_share_start(wanted->count, ctx->rank + 1, ctx->ranks))
      PT_PASS(PT_APPEND(positions, s->places[k]));
    s->made += fits;
    if (fits || ++s->tries == wanted->most_tries) s->tried++, s->tries = 0;
  }
  return PT_OK;
}

static pt_status prepare(const pt_md *md, search *s) {
  const pt_scattering *wanted = s->wanted;
  const pt_view atoms = pt_view_of(&md->store);
  pt_xyz lo, hi;
  pt_box_bounds(&md->box, &s->lo, &s->hi);
  if (wanted->region) pt_region_bounds(wanted->region, &lo, &hi);
  for (int k = 0; k < 3 && wanted->region; k++) {
    s->lo.at[k] = fmax(s->lo.at[k], lo.at[k]), s->hi.at[k] = fmin(s->hi.at[k], hi.at[k]);
    if (s->lo.at[k] > s->hi.at[k])
      return PT_FAIL(PT_ERR_INPUT, "the region lies outside the box; move it");
  }
  for (int k = 0; k < WARM_UP; k++) pt_draw(&s->stream);
  if (wanted->clearance == 0) return PT_OK;
  PT_PASS(open_crowd(&s->old, &md->box, wanted->clearance, atoms.count));
  for (int64_t i = 0; i < atoms.count; i++) PT_PASS(join(&s->old, atoms.position[i]));
  return open_crowd(&s->fresh, &md->box, wanted->clearance, wanted->count);
}

pt_status pt_scatter(pt_md *md, const pt_scattering *wanted, pt_list *positions) {
  search s = {wanted, {wanted->seed}};
  pt_status status = pt_agree(md->ctx, prepare(md, &s));
  while (status == PT_OK && s.tried < wanted->count) {
    draw_places(md, &s);
    status = pt_agree(md->ctx, try_places(md->ctx, &s, positions));
  }
  if (status == PT_OK && s.made < wanted->count)
    pt_console_warn(md, "there was room for only %" PRId64 " of %" PRId64 " atoms", s.made,
                    wanted->count);
  pt_free(s.old.heads), pt_free(s.fresh.heads);
  pt_list_free(&s.old.points), pt_list_free(&s.fresh.points);
  return status;
}
