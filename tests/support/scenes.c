#include "support/scenes.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NEIGHBORS = 1 << 14 };

static double on_grain(double x, double grain) { return floor(x / grain) * grain; }

static void choose_box(scene *world, scene_kind kind, double grain) {
  const bool thin = kind == SCENE_THIN || kind == SCENE_THIN_AND_TILTED;
  const int64_t chosen_axes = 1 + random_below(7);
  world->cutoff = on_grain(random_between(1.5, 3), grain);
  for (int k = 0; k < 3; k++) {
    const bool chosen = chosen_axes >> k & 1;
    const double cutoffs = thin && chosen          ? random_between(0.4, 1)
                           : kind == SCENE_CROWDED ? random_between(6, 9)
                                                   : random_between(1, 6);
    world->lengths[k] = kind == SCENE_OPEN && chosen ? 0 : on_grain(cutoffs * world->cutoff, grain);
  }
  for (int k = 0; k < 3 && (kind == SCENE_TILTED || kind == SCENE_THIN_AND_TILTED); k++)
    world->tilts[k] = on_grain(random_between(-0.5, 0.5) * world->lengths[k == 2], grain);
}

static void place_points(scene *world, scene_kind kind, double grain) {
  const double *tilts = world->tilts;
  for (int64_t i = 0; i < world->count; i++) {
    const double spread = kind == SCENE_CROWDED && i % 8 ? 0.06 : 1;
    double f[3];
    for (int k = 0; k < 3; k++) f[k] = random_between(0, spread);
    const double lean[] = {f[1] * tilts[0] + f[2] * tilts[1], f[2] * tilts[2], 0};
    for (int k = 0; k < 3; k++) {
      const double along = world->lengths[k] > 0 ? f[k] * world->lengths[k] : 12 * f[k] - 20;
      world->positions[i][k] = on_grain(along + lean[k], grain);
    }
  }
}

static int mark_between(const scene *world, int64_t i, int64_t j) {
  for (int64_t at = i * world->partner_limit; at < (i + 1) * world->partner_limit; at++)
    if (world->partners[at] == world->ids[j]) return world->marks[at];
  return 0;
}

static void link_partners(scene *world) {
  const int64_t limit = world->partner_limit;
  for (int64_t attempt = 0; attempt < world->count * limit; attempt++) {
    const int64_t i = random_below(world->count), j = random_below(world->count);
    const int64_t here = i * limit + random_below(limit), there = j * limit + random_below(limit);
    if (i == j || world->partners[here] || world->partners[there] || mark_between(world, i, j))
      continue;
    world->partners[here] = world->ids[j];
    world->partners[there] = world->ids[i];
    world->marks[here] = world->marks[there] = (uint8_t)(1 + random_below(3));
  }
}

scene random_scene(scene_kind kind, double grain) {
  static const int64_t FEWEST[SCENE_KINDS] = {100, 10, 100, 10, 300, 100, 1, 0};
  static const int64_t MOST[SCENE_KINDS] = {200, 30, 200, 30, 400, 200, 3, 0};
  static const int64_t PARTNER_LIMITS[] = {0, 1, 2, 2, 7, 24};
  scene world = {.count = FEWEST[kind] + random_below(MOST[kind] - FEWEST[kind] + 1)};
  world.partner_limit = PARTNER_LIMITS[random_below(PT_COUNT_OF(PARTNER_LIMITS))];
  world.positions = test_memory(world.count, sizeof *world.positions);
  world.ids = ARRAY(int64_t, world.count);
  world.partners = ARRAY(int64_t, world.count *world.partner_limit);
  world.marks = ARRAY(uint8_t, world.count *world.partner_limit);
  /* Many ids share their low 32 bits. */
  for (int64_t i = 0; i < world.count; i++) world.ids[i] = (i / 4 << 44) + i % 4 + 1;
  choose_box(&world, kind, grain);
  place_points(&world, kind, grain);
  link_partners(&world);
  return world;
}

void shift_by_edges(const scene *world, const int shift[3], double position[3]) {
  const double *lengths = world->lengths, *tilts = world->tilts;
  position[0] += shift[0] * lengths[0] + shift[1] * tilts[0] + shift[2] * tilts[1];
  position[1] += shift[1] * lengths[1] + shift[2] * tilts[2];
  position[2] += shift[2] * lengths[2];
}

static int compare_separations(const void *first, const void *second) {
  const double *a = ((const neighbor *)first)->separation;
  const double *b = ((const neighbor *)second)->separation;
  for (int k = 0; k < 3; k++)
    if (a[k] != b[k]) return a[k] < b[k] ? -1 : 1;
  return 0;
}

/* The shifts along an axis that can bring an offset within the cutoff. */
static int first_shift(const scene *world, int axis, double offset) {
  const double length = world->lengths[axis];
  return length > 0 ? (int)floor((-world->cutoff - offset) / length) : 0;
}

static int last_shift(const scene *world, int axis, double offset) {
  return -first_shift(world, axis, -offset);
}

static int64_t find_images(const scene *world, int64_t i, int64_t j, neighbor *found,
                           int64_t room) {
  const double *tilts = world->tilts, *from = world->positions[i], *to = world->positions[j];
  const double d[] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  int64_t count = 0;
  for (int z = first_shift(world, 2, d[2]); z <= last_shift(world, 2, d[2]); z++) {
    const double dy = d[1] + z * tilts[2];
    for (int y = first_shift(world, 1, dy); y <= last_shift(world, 1, dy); y++) {
      const double dx = d[0] + y * tilts[0] + z * tilts[1];
      for (int x = first_shift(world, 0, dx); x <= last_shift(world, 0, dx); x++) {
        neighbor image = {j, {x, y, z}, .separation = {d[0], d[1], d[2]}};
        shift_by_edges(world, image.shift, image.separation);
        for (int k = 0; k < 3; k++) image.distance2 += image.separation[k] * image.separation[k];
        if (image.distance2 > world->cutoff * world->cutoff || (i == j && !x && !y && !z)) continue;
        REQUIRE(count < room);
        found[count++] = image;
      }
    }
  }
  return count;
}

const neighbor *neighbors_of(const scene *world, int64_t point, int64_t *count) {
  static neighbor found[MOST_NEIGHBORS];
  *count = 0;
  for (int64_t other = 0; other < world->count; other++) {
    neighbor *images = found + *count;
    const int64_t more = find_images(world, point, other, images, MOST_NEIGHBORS - *count);
    double nearest2 = INFINITY;
    for (int64_t k = 0; k < more; k++) nearest2 = fmin(nearest2, images[k].distance2);
    for (int64_t k = 0; k < more; k++)
      if (images[k].distance2 == nearest2) images[k].mark = mark_between(world, point, other);
    qsort(images, (size_t)more, sizeof *images, compare_separations);
    *count += more;
  }
  return found;
}
