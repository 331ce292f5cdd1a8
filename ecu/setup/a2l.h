/* The A2L file (ASAM MCD-2 MC) that tells an XCP master where a node's values are. */
#pragma once

#include "core/node/node_setup.h"
#include "setup/profile/vehicle.h"

/* It is all ASCII. The caller frees it. */
char *a2l_text(const struct node_setup *node, const struct vehicle *vehicle);
