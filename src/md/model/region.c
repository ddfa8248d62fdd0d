#include "md/model/region.h"

#include "md/commands/command.h"

enum { DEEPEST = 64 };
#define FAR 1e20 /* what INF stands for */

pt_region *pt_find_region(const pt_md *md, const char *id) {
  pt_region *all = md->regions.items;
  for (int64_t k = 0; k < md->regions.count; k++)
    if (pt_same(all[k].id.text, id)) return &all[k];
  return NULL;
}

const pt_region *pt_take_region(const pt_md *md, pt_args *args) {
  const pt_name id = pt_take_name(args);
  const pt_region *region = pt_find_region(md, id.text);
  if (!region) PT_REJECT(args, "there is no region '%s'; define it first", id.text);
  return args->status == PT_OK ? region : NULL;
}

static bool is_between(pt_xyz lo, pt_xyz x, pt_xyz hi) {
  for (int k = 0; k < 3; k++)
    if (x.at[k] < lo.at[k] || x.at[k] > hi.at[k]) return false;
  return true;
}

static bool is_inside(const pt_region *region, pt_xyz position) {
  const pt_box *box = &region->box;
  pt_xyz offset = pt_minus(position, region->centre);
  if (region->shape == PT_BLOCK) return is_between(box->lo, position, box->hi);
  if (region->shape == PT_PLANE) return pt_dot(offset, region->normal) >= 0;
  if (region->shape == PT_PRISM) {
    const pt_edges edges = pt_edges_of(box), inverse = pt_inverse(&edges);
    return is_between((pt_xyz){{0, 0, 0}}, pt_along(&inverse, pt_minus(position, box->lo)),
                      (pt_xyz){{1, 1, 1}});
  }
  if (region->shape == PT_CYLINDER) {
    const int axis = region->axis;
    if (position.at[axis] < box->lo.at[axis] || position.at[axis] > box->hi.at[axis]) return false;
    offset.at[axis] = 0;
  }
  return sqrt(pt_dot(offset, offset)) <= region->radius;
}

/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static bool holds(const pt_md *md, const pt_region *region, pt_xyz position) {
  if (region->shape < PT_UNION) return is_inside(region, position) != region->outside;
  const pt_region *all = md->regions.items;
  const int64_t *parts = region->parts.items;
  const bool decisive = region->shape == PT_UNION;
  for (int64_t k = 0; k < region->parts.count; k++)
    if (holds(md, &all[parts[k]], position) == decisive) return decisive != region->outside;
  return decisive == region->outside;
}

bool pt_region_holds(const pt_md *md, const pt_region *region, pt_xyz position) {
  pt_box box = md->box;
  for (int k = 0; k < 3; k++) /* so that no face loses it */
    if (!pt_is_periodic(&box, k)) box.faces[k][0] = box.faces[k][1] = 's';
  pt_wrap(&box, &position, &(pt_image){{0}}, INFINITY);
  return holds(md, region, position);
}

void pt_region_bounds(const pt_region *region, pt_xyz *lo, pt_xyz *hi) {
  *hi = (pt_xyz){{INFINITY, INFINITY, INFINITY}};
  *lo = pt_times(-1, *hi);
  if (!region->outside && region->shape != PT_PLANE) pt_box_bounds(&region->box, lo, hi);
}

void pt_regions_destroy(pt_list *regions) {
  for (int64_t k = 0; k < regions->count; k++)
    pt_list_free(&((pt_region *)regions->items)[k].parts);
  pt_list_free(regions);
}

static void take_extent(const pt_md *md, pt_args *args, double unit, int axis, pt_box *box) {
  pt_xyz edges[2];
  pt_box_bounds(&md->box, &edges[0], &edges[1]);
  for (int side = 0; side < 2; side++) {
    double *bound = side ? &box->hi.at[axis] : &box->lo.at[axis];
    if (pt_same(pt_peek(args), "EDGE") && !md->has_box)
      PT_REJECT(args, "EDGE needs a box; give a number, or make the box first");
    if (pt_take_if(args, "INF")) *bound = side ? FAR : -FAR;
    else if (pt_take_if(args, "EDGE")) *bound = edges[side].at[axis];
    else *bound = unit * pt_take_number(args, "a bound");
  }
  if (box->lo.at[axis] > box->hi.at[axis])
    PT_REJECT(args, "the region's bounds along %c fall; give the lower one first", 'x' + axis);
}

static void take_block(const pt_md *md, pt_args *args, pt_xyz units, pt_region *region) {
  pt_box *box = &region->box;
  for (int k = 0; k < 3; k++) take_extent(md, args, units.at[k], k, box);
  if (region->shape == PT_BLOCK) return;
  box->triclinic = true;
  box->xy = units.at[0] * pt_take_number(args, "a tilt");
  box->xz = units.at[0] * pt_take_number(args, "a tilt");
  box->yz = units.at[1] * pt_take_number(args, "a tilt");
}

static void take_round(const pt_md *md, pt_args *args, pt_xyz units, pt_region *region) {
  region->axis = region->shape == PT_CYLINDER ? *pt_take_text(args, "an axis") - 'x' : -1;
  for (int k = 0; k < 3; k++)
    if (k != region->axis)
      region->centre.at[k] = units.at[k] * pt_take_number(args, "a coordinate");
  region->radius = units.at[region->axis == 0] * pt_take_at_least(args, "a radius", 0);
  const pt_xyz reach = {{region->radius, region->radius, region->radius}};
  region->box.lo = pt_minus(region->centre, reach);
  region->box.hi = pt_plus(region->centre, reach);
  if (region->axis >= 0) take_extent(md, args, units.at[region->axis], region->axis, &region->box);
}

static void take_plane(pt_args *args, pt_xyz units, pt_region *region) {
  region->centre = pt_scaled(units, pt_take_xyz(args));
  const pt_xyz normal = pt_scaled(units, pt_take_xyz(args));
  const double length = sqrt(pt_dot(normal, normal));
  if (length == 0) PT_REJECT(args, "a plane's normal cannot be 0 0 0; give a direction");
  for (int k = 0; k < 3; k++) region->normal.at[k] = normal.at[k] / length;
}

/* The usage cannot count the parts, so their options are checked here. */
static pt_status check_region(pt_args *args) {
  args->next = 2;
  if (!pt_take_if(args, "union") && !pt_take_if(args, "intersect")) return PT_OK;
  if (!pt_more(args)) return PT_OK;
  const int count = (int)pt_take_whole(args, "the number of regions", 1, INT32_MAX / 2);
  if (args->next + count > args->count && args->open_ended) return PT_OK;
  for (int k = 0; k < count && args->status == PT_OK; k++) pt_take_name(args);
  PT_PASS(args->status);
  return pt_match_usage(args, "{ side in|out | units lattice|box }");
}

static pt_status take_parts(const pt_md *md, pt_args *args, pt_region *region) {
  const int64_t count = pt_take_whole(args, "the number of regions", 1, INT32_MAX);
  const bool joins = region->shape == PT_UNION;
  for (int64_t k = 0; k < count; k++) {
    const pt_region *part = pt_take_region(md, args);
    if (!part) return args->status;
    const int64_t place = part - (const pt_region *)md->regions.items;
    PT_PASS(PT_APPEND(&region->parts, place));
    region->depth = (int)pt_max(region->depth, part->depth + 1);
    pt_xyz lo, hi, *low = &region->box.lo, *high = &region->box.hi;
    pt_region_bounds(part, &lo, &hi);
    for (int axis = 0; axis < 3; axis++) {
      if (k == 0 || (lo.at[axis] < low->at[axis]) == joins) low->at[axis] = lo.at[axis];
      if (k == 0 || (hi.at[axis] > high->at[axis]) == joins) high->at[axis] = hi.at[axis];
    }
  }
  if (region->depth > DEEPEST)
    PT_REJECT(args, "regions are nested %d deep; join more at once", DEEPEST);
  return args->status;
}

static pt_status run_region(pt_md *md, pt_args *args) {
  static const char *const SHAPES[] = {"block", "prism", "sphere",    "cylinder",
                                       "plane", "union", "intersect", NULL};
  pt_region region = {pt_take_name(args), .outside = pt_option_is(args, "side", "out")};
  pt_region *old = pt_find_region(md, region.id.text);
  const pt_xyz units = pt_length_units(md, args);
  if (pt_take_if(args, "delete")) {
    args->next = 1;
    if (pt_take_region(md, args)) old->id = (pt_name){""}; /* others may still be made of it */
    return args->status;
  }
  if (old) PT_REJECT(args, "there is a region '%s' already; choose another id", region.id.text);
  PT_PASS(args->status);
  region.shape = (pt_shape)pt_take_choice(args, SHAPES);
  if (region.shape <= PT_PRISM) take_block(md, args, units, &region);
  else if (region.shape <= PT_CYLINDER) take_round(md, args, units, &region);
  else if (region.shape == PT_PLANE) take_plane(args, units, &region);
  pt_status status = region.shape >= PT_UNION ? take_parts(md, args, &region) : args->status;
  if (status == PT_OK) status = PT_APPEND(&md->regions, region);
  if (status != PT_OK) pt_list_free(&region.parts);
  return status;
}

#define EXTENT " #LO|INF|EDGE #HI|INF|EDGE"

const pt_command PT_REGION_COMMANDS[] = {
    {"region",
     "$ID ( block" EXTENT EXTENT EXTENT " | prism" EXTENT EXTENT EXTENT " #XY #XZ #YZ"
     " | sphere #X #Y #Z #R | cylinder x|y|z #C1 #C2 #R" EXTENT " | plane #X #Y #Z #NX #NY #NZ"
     " | union|intersect %N ... | delete ) { side in|out | units lattice|box }",
     PT_ANY_TIME, run_region, check_region},
    {0}};
