/* Regions of space. All calls are local. */
#pragma once

#include "base/memory.h"
#include "md/model/box.h"
#include "md/script/args.h"

typedef enum {
  PT_BLOCK,
  PT_PRISM,
  PT_SPHERE,
  PT_CYLINDER,
  PT_PLANE,
  PT_UNION,
  PT_INTERSECTION
} pt_shape;

typedef struct {
  pt_name id;
  pt_shape shape;
  bool outside;
  pt_box box; /* a block or prism itself, and the bounds of any other shape */
  pt_xyz centre, normal;
  double radius;
  int axis;
  int depth;     /* of regions within regions */
  pt_list parts; /* of int64_t: places of earlier regions */
} pt_region;

/* NULL if there is none. */
pt_region *pt_find_region(const pt_md *md, const char *id);

/* NULL after a failure. */
const pt_region *pt_take_region(const pt_md *md, pt_args *args);

/* Of the position's image in the periodic box, as in lmp. The surface belongs to the inside. */
bool pt_region_holds(const pt_md *md, const pt_region *region, pt_xyz position);

/* Infinite where it has none. */
void pt_region_bounds(const pt_region *region, pt_xyz *lo, pt_xyz *hi);

void pt_regions_destroy(pt_list *regions);
