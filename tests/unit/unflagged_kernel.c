/* Built without partita::offload, which must fail in a build for devices. */
#include <partita/kernel.h>

void clear(const pt_exec *exec, double *values) { PT_FOR(exec, i, 10, values[i] = 0;); }
