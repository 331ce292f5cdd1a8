/* Says in words why the node does what it does, and what would change that. */
#pragma once

#include <jansson.h>

#include "setup/setup.h"

/* {"reasons": what holds the fan and what will release it, "disagreements": where the wiring does
 * not follow the command, "dtcs": by code, what it waits for} */
json_t *explanation_json(const struct setup *setup, const struct node *node);
