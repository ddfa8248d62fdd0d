/* Defines the kernel for the three-body style that includes it, for the vector unit that the file
 * is compiled for, or else for the devices. The style has defined
 *
 *     KERNEL   its name, which no other style may use: see md/pairs/device_loop.h
 *     VALUES   as its form has them
 *     PT_INLINE void interact(pt_triplets in, pt_shell *shell), which adds the centre's terms */
#ifndef KERNEL
#error "define KERNEL as a name that no other style uses"
#endif

PT_INLINE int32_t element_of(const pt_pair_job *job, int32_t site) {
  const pt_triplet_coefficients *all = job->coefficients;
  return all[pt_kind_of(job->types, job->identities[site].type, 1)].element;
}

/* Says how many are within the cutoff, and keeps as many as there is room for. */
PT_INLINE int find_neighbors(const pt_pair_job *job, int32_t atom, pt_shell *restrict shell,
                             int lane) {
  const pt_xyz here = job->sites[atom].xyz;
  const uint32_t *row = pt_entry(&job->rows, atom, PT_INTERIOR, 0);
  const uint32_t count = (uint32_t)job->rows.counts[2 * (int64_t)atom];
  int found = 0;
  for (uint32_t k = 0; k < count; k++) {
    const uint32_t site = row[k / PT_LANES * (PT_LANES * PT_ROWS_TOGETHER) + k % PT_LANES];
    const pt_xyz d = pt_minus(job->sites[site].xyz, here);
    shell->arms[found < PT_MOST_ARMS ? found : PT_MOST_ARMS].sites[lane] = (int32_t)site;
    found += pt_dot(d, d) < job->cutoff2;
  }
  return found;
}

PT_INLINE void load_sites(const pt_site *sites, const int32_t *which, pt_real xyz[3]) {
#if PT_REAL_LANES > 1
  const double *at[PT_WIDTH];
  PT_EACH_LANE(l) at[l] = sites[which[l]].xyz.at;
  const pt_records records = pt_load_records(at);
  PT_UNROLLED
  for (int axis = 0; axis < 3; axis++) xyz[axis] = pt_member(&records, axis);
#else
  for (int axis = 0; axis < 3; axis++) xyz[axis] = sites[*which].xyz.at[axis];
#endif
}

/* Lanes past the last atom repeat it, without neighbours. Gives the most that a lane has. */
PT_INLINE int gather(pt_triplets in, int64_t first, pt_shell *restrict shell) {
  const pt_pair_job *job = in.job;
  int counts[PT_REAL_LANES], most = 0;
  pt_real centre[3], lengths = pt_real_of(0);
  PT_EACH_LANE(l) {
    const bool is_real = first + l < job->owned;
    shell->centres[l] = (int32_t)(is_real ? first + l : job->owned - 1);
    counts[l] = is_real ? find_neighbors(job, shell->centres[l], shell, l) : 0;
    PT_LANE(lengths, l) = counts[l];
    most = counts[l] > most ? counts[l] : most;
    if (!in.uniform) shell->elements[l] = element_of(job, shell->centres[l]);
  }
  shell->count = most <= PT_MOST_ARMS ? most : 0;
  shell->energy = pt_real_of(0);
  load_sites(job->sites, shell->centres, centre);
  for (int j = 0; j < shell->count; j++) {
    pt_arm *arm = &shell->arms[j];
    PT_EACH_LANE(l) arm->sites[l] = j < counts[l] ? arm->sites[l] : shell->centres[l];
    if (!in.uniform)
      PT_EACH_LANE(l) arm->elements[l] = element_of(job, arm->sites[l]);
    load_sites(job->sites, arm->sites, arm->d);
    for (int axis = 0; axis < 3; axis++) {
      arm->d[axis] -= centre[axis];
      arm->gradient[axis] = pt_real_of(0);
    }
    arm->r2 =
        pt_select(lengths > (double)j, pt_arm_dot(arm->d, arm->d), pt_real_of(4 * job->cutoff2));
    arm->r = pt_real_sqrt(arm->r2);
    arm->inverse = 1 / arm->r;
  }
  return most;
}

PT_INLINE void add_force(pt_force_sum *sums, const int32_t *sites, const pt_real_bits *force) {
  PT_EACH_LANE(l) {
    for (int axis = 0; axis < 3; axis++)
      pt_add_word(PT_REAL_LANES == 1, &sums[sites[l]].at[axis], PT_LANE(force[axis], l));
  }
}

PT_INLINE void scatter(const pt_pair_job *job, const pt_shell *shell) {
  const pt_real bias = pt_real_of(PT_FIXED_BIAS);
  const double scale = job->scales.of[PT_SCALE_FORCE];
  pt_real largest = pt_real_of(0);
  pt_real_bits total[] = {pt_bits_of_real(largest), pt_bits_of_real(largest),
                          pt_bits_of_real(largest)};
  for (const pt_arm *arm = shell->arms; arm < shell->arms + shell->count; arm++) {
    const pt_real size = pt_real_abs(pt_arm_dot(arm->gradient, arm->gradient));
    largest = pt_select(pt_bits_of_real(size) > pt_bits_of_real(largest), size, largest);
    pt_real_bits force[3];
    for (int axis = 0; axis < 3; axis++) {
      force[axis] = pt_bits_of_real(bias - arm->gradient[axis] * scale) - pt_bits_of_real(bias);
      total[axis] -= force[axis];
    }
    add_force(job->force_sums, arm->sites, force);
  }
  add_force(job->force_sums, shell->centres, total);
  PT_EACH_LANE(l)
    pt_raise(PT_REAL_LANES == 1, &job->largest[PT_SCALE_FORCE], pt_size_of(PT_LANE(largest, l)));
}

PT_INLINE void tally(const pt_pair_job *job, const pt_shell *shell) {
  if (job->tally & PT_TALLY_ENERGY)
    PT_EACH_LANE(l) pt_tally_at(job, shell->centres[l], PT_PAIR_VDWL, PT_LANE(shell->energy, l));
  for (int c = 0; c < PT_TENSOR && job->tally & PT_TALLY_VIRIAL; c++) {
    pt_real virial = pt_real_of(0);
    for (const pt_arm *arm = shell->arms; arm < shell->arms + shell->count; arm++)
      virial += pt_arm_virial(arm->d, arm->gradient, c);
    PT_EACH_LANE(l) pt_tally_at(job, shell->centres[l], PT_PAIR_VIRIAL + c, PT_LANE(virial, l));
  }
}

PT_INLINE void treat(const pt_pair_job *job, int64_t first, bool uniform, bool by_atom) {
  const pt_triplet_coefficients *all = job->coefficients;
  const pt_triplets in = {job, job->tables, all->elements, VALUES, uniform, by_atom};
  pt_shell shell;
  PT_THREAD_PRIVATE(shell)
  pt_raise(PT_REAL_LANES == 1, &job->largest[PT_MOST_CROWDED], gather(in, first, &shell));
  interact(in, &shell);
  if (by_atom) return;
  scatter(job, &shell);
  if (job->tally) tally(job, &shell);
}

#if PT_REAL_LANES > 1
static void run(const pt_pair_job *given) {
  const pt_pair_job job = *given;
  for (int64_t first = 0; first < job.owned; first += PT_REAL_LANES) {
    if (job.uniform) treat(&job, first, true, false);
    else treat(&job, first, false, false);
  }
}

#define PT_FOR_THIS_UNIT_(name) PT_PER_UNIT(name)
const pt_triplet_kernel PT_FOR_THIS_UNIT_(KERNEL) = {run};
#else
static void KERNEL(const pt_pair_job *given) {
  const pt_pair_job job = *given;
  if (job.by_atom) PT_EACH(&job.exec, atom, job.owned, treat(&job, atom, false, true););
  else if (job.uniform) PT_EACH(&job.exec, atom, job.owned, treat(&job, atom, true, false););
  else PT_EACH(&job.exec, atom, job.owned, treat(&job, atom, false, false););
}

#define PT_DECLARE_KERNELS_(name) PT_DECLARE_PER_UNIT(pt_triplet_kernel, name)
PT_DECLARE_KERNELS_(KERNEL);

#define PT_TRIPLET_STYLE(its_name, numbers, ...)                                                   \
  {                                                                                                \
    .name = (its_name), .coefficient_size = sizeof(pt_triplet_coefficients),                       \
    .read = pt_triplets_read, .tabulate = pt_triplets_tabulate, .release = pt_triplets_release,    \
    .triplets = &(const pt_triplet_kernel){KERNEL}, .host_triplets = PT_PER_UNIT_TABLE(KERNEL),    \
    .form = &(const pt_triplet_form) {                                                             \
      (numbers), VALUES, __VA_ARGS__                                                               \
    }                                                                                              \
  }
#endif
