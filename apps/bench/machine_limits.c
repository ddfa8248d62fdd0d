/* What one core can do at best: how fast it reads arrays of several sizes, and how many additions
 * and multiplications it does on vectors of four doubles. The build compiles it for this processor.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef double four __attribute__((vector_size(32)));
enum { CHAINS = 12, REPEATS = 15, LARGEST = 1 << 29 };
static volatile double sink;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Each gives the amount that it has done. */
static double read_array(const four *array, size_t bytes) {
  const size_t count = bytes / sizeof *array / CHAINS * CHAINS, passes = LARGEST / bytes;
  four sums[CHAINS] = {0};
  for (size_t pass = 0; pass < passes; pass++)
    for (size_t i = 0; i < count; i += CHAINS)
      for (size_t k = 0; k < CHAINS; k++) sums[k] += array[i + k];
  for (size_t k = 0; k < CHAINS; k++) sink = sums[k][0] + sums[k][1] + sums[k][2] + sums[k][3];
  return (double)(passes * count * sizeof *array);
}

static double calculate(const four *array, size_t rounds) {
  const four one = array[CHAINS];
  four chains[CHAINS];
  for (size_t k = 0; k < CHAINS; k++) chains[k] = array[k];
  for (size_t round = 0; round < rounds; round++)
    for (size_t k = 0; k < CHAINS; k += 2) chains[k] += one, chains[k + 1] *= one;
  for (size_t k = 0; k < CHAINS; k++)
    sink = chains[k][0] + chains[k][1] + chains[k][2] + chains[k][3];
  return (double)(rounds * CHAINS);
}

static double best_rate(double (*work)(const four *, size_t), const four *array, size_t size) {
  double best = 0;
  for (int k = 0; k < REPEATS; k++) {
    const double started = now(), done = work(array, size), rate = 1e-9 * done / (now() - started);
    best = rate > best ? rate : best;
  }
  return best;
}

int main(void) {
  static const size_t SIZES[] = {1 << 18, 5 << 19, 1 << 22, LARGEST};
  four *array = aligned_alloc(sizeof *array, LARGEST);
  if (!array) return EXIT_FAILURE;
  for (size_t k = 0; k < LARGEST / sizeof *array; k++) array[k] = (four){1, 1, 1, 1};
  for (size_t k = 0; k < sizeof SIZES / sizeof *SIZES; k++)
    printf("reading %6.1f MB  %6.1f GB/s\n", 1e-6 * (double)SIZES[k],
           best_rate(read_array, array, SIZES[k]));
  printf("arithmetic         %6.2f billion vector operations a second\n",
         best_rate(calculate, array, 1 << 24));
  free(array);
  return EXIT_SUCCESS;
}
