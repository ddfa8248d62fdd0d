#include <partita/base.h>

const char *pt_version(void) { return PT_VERSION; }
