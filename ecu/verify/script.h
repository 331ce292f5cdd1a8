/* Writes an exhibit as a scenario, which `fanecu test` plays to the same verdict. */
#pragma once

#include "verify/inquiry.h"

/* The caller frees it. */
char *script_of(struct inquiry *inquiry, const struct check *check, const struct exhibit *exhibit);
