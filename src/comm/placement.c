#include "comm/placement.h"

#include <math.h>
#include <omp.h>
#include <partita/context.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "base/integers.h"

/* The lowest of the hardware threads that share a core with `cpu`. */
static int core_of(int cpu) {
  char path[96], siblings[32];
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
  FILE *file = fopen(path, "r");
  if (!file) return cpu;
  const long core = fgets(siblings, sizeof siblings, file) ? strtol(siblings, NULL, 10) : cpu;
  fclose(file);
  return core >= 0 && core < CPU_SETSIZE ? (int)core : cpu;
}

static void mark_allowed_cores(int *allowed) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(0, sizeof mask, &mask);
  /* With OMP_PLACES set, this thread is bound to one place already; the list tells of the rest. */
  for (int place = 0; place < omp_get_num_places(); place++) {
    int cpus[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) continue;
    omp_get_place_proc_ids(place, cpus);
    for (int k = 0; k < count; k++) CPU_SET((size_t)cpus[k], &mask);
  }
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET((size_t)cpu, &mask)) allowed[core_of(cpu)] = 1;
}

pt_node_share pt_survey_node(MPI_Comm comm) {
  pt_node_share node = {0};
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node.comm);
  MPI_Comm_rank(node.comm, &node.rank);
  MPI_Comm_size(node.comm, &node.ranks);

  int allowed[CPU_SETSIZE] = {0}, sharers[CPU_SETSIZE];
  mark_allowed_cores(allowed);
  MPI_Allreduce(allowed, sharers, CPU_SETSIZE, MPI_INT, MPI_SUM, node.comm);
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (allowed[core]) node.own_cores += 1.0 / sharers[core];

  struct sysinfo machine;
  struct rlimit limit;
  sysinfo(&machine);
  getrlimit(RLIMIT_AS, &limit);
  const double bytes = (double)(machine.totalram + machine.totalswap) * machine.mem_unit;
  node.own_bytes = fmin(bytes / node.ranks, (double)limit.rlim_cur);
  return node;
}

int pt_default_threads(const pt_node_share *node) {
  if (getenv("OMP_NUM_THREADS")) return omp_get_max_threads();
  return (int)pt_max(1, (int64_t)(node->own_cores + 1e-6));
}

pt_device_share pt_share_devices(int node_rank, int node_ranks, int devices, int wanted) {
  if (wanted == PT_HOST_ONLY || devices == 0) return (pt_device_share){0, 0};
  /* Neighbouring ranks get neighbouring devices, which usually sit on their socket. */
  const int64_t first = pt_share_start(devices, node_rank, node_ranks);
  const int64_t next = pt_share_start(devices, node_rank + 1, node_ranks);
  return (pt_device_share){(int)first, wanted ? wanted : (int)pt_max(1, next - first)};
}

void pt_find_waste(MPI_Comm comm, const pt_node_share *node, int threads, int devices,
                   int node_devices, char text[PT_WASTE_SIZE]) {
  int rank, ranks, used_devices;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  MPI_Allreduce(&devices, &used_devices, 1, MPI_INT, MPI_SUM, node->comm);
  *text = 0;
  if (used_devices < node_devices)
    snprintf(text, PT_WASTE_SIZE,
             "idle devices: the node of rank %d has %d, and its ranks use %d; raise the devices "
             "per rank, or the ranks",
             rank, node_devices, used_devices);
  else if (devices == 0 && threads > node->own_cores + 1e-6)
    snprintf(text, PT_WASTE_SIZE,
             "more threads than cores: rank %d has %d on %.3g; use fewer threads or ranks, or bind "
             "each rank to more cores",
             rank, threads, node->own_cores);
  int first = *text ? rank : ranks;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm);
  if (first < ranks) MPI_Bcast(text, PT_WASTE_SIZE, MPI_CHAR, first, comm);
}
