/* The forces of a Langevin bath. */
#pragma once

#include "device/vector_unit.h"
#include "md/modules/module.h"

typedef struct {
  pt_vector_unit unit;
  uint32_t group;
  uint64_t seed, step;
  pt_xyz friction, noise; /* for unit mass */
  pt_xyz excess;          /* of the noise, for each atom */
  const pt_module *module;
} pt_bath;

/* For host and device. `root` is that of the mass. */
static inline void pt_bath_push(const pt_view *atoms, int64_t i, const pt_bath *by, double mass,
                                double root, pt_xyz noise) {
  const pt_xyz drag = pt_scaled(pt_times(mass, by->friction), atoms->velocity[i]);
  atoms->force[i] =
      pt_plus(atoms->force[i], pt_minus(pt_scaled(pt_times(root, by->noise), noise), drag));
}

/* On the host. Adds friction and noise, without regard to `excess`. */
typedef struct {
  void (*run)(pt_view atoms, pt_bath by);
} pt_bath_kernel;
PT_DECLARE_PER_UNIT(pt_bath_kernel, pt_bath_kernel);
