/* Statuses, error messages and the version: what every other header needs.
 *
 * Every function is marked Local or Collective. All ranks of a context make its collective calls
 * in the same order, and all get the same status and message. The library never exits, but a
 * failure of MPI itself, or of a kernel's launch, is fatal in their runtimes.
 *
 * A struct that starts with `size` only ever grows at its end. Fill it through its macro, such as
 * PT_CG_OPTIONS(.format = PT_CG_FORMAT_CSR): a field left zero takes its default. */
#pragma once

#include <partita/config.h>
#include <stddef.h>
#include <stdint.h>

#define PT_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  PT_OK = 0,
  PT_ERR_INPUT = 1,           /**< an argument or a file is wrong, or not supported */
  PT_ERR_MEMORY = 2,          /**< host or device memory ran out */
  PT_ERR_DEVICE = 3,          /**< a device failed */
  PT_ERR_OUTPUT = 4,          /**< a file could not be written */
  PT_ERR_NOT_FINITE = 5,      /**< a NaN or an infinity arose in the computation */
  PT_ERR_ITERATION_LIMIT = 6, /**< the iterations ran out before the tolerance was met */
  PT_ERR_STAGNATION = 7,      /**< the residual stopped falling above the tolerance */
  PT_ERR_INDEFINITE = 8,      /**< the matrix proved not to be positive definite */
  PT_STOPPED = 9,             /**< the caller asked for a stop */
  PT_ERR_LOST_ATOM = 10,      /**< an atom left the box */
  PT_ERR_POPULATION = 11,     /**< the walkers died out, or multiplied without bound */
  PT_ERR_PRECONDITIONER = 12, /**< the preconditioner proved not to be definite */
} pt_status;

/** Local. The status as the summary spells it: "ok", "input", "stagnation" and so on. */
PT_API const char *pt_status_name(pt_status status);

/** Local. One line on the last call that failed on this thread; valid until the next fails. */
PT_API const char *pt_error_message(void);

/** Local. Sets the message of this thread as printf would, and gives `status`. */
PT_API pt_status pt_fail(pt_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/** Local. The version of the library that is running; PT_VERSION is that of the headers. */
PT_API const char *pt_version(void);

#ifdef __cplusplus
}
#endif
