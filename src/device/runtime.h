/* The offload runtime, behind calls that also link in a build without it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

int pt_device_count(void);

/* Fails if a kernel for this device would run on the host. */
pt_status pt_device_probe(int device);

/* Memory on the device, and host memory that is pinned for it where the runtime can. Neither is
 * zeroed. NULL, with a message, on failure. */
void *pt_device_alloc(int device, size_t bytes);
void pt_device_free(int device, void *memory);
void *pt_pinned_alloc(int device, size_t bytes);
void pt_pinned_free(int device, void *memory);

/* Each says whether it worked. */
bool pt_device_write(int device, void *to, const void *from, size_t bytes);
bool pt_device_read(int device, void *to, const void *from, size_t bytes);
