/* The two documents that the API serves. docs/panel.md lists their fields. */
#pragma once

#include <jansson.h>

#include "bench/drive.h"
#include "setup/setup.h"

/* What stays the same while the node runs. The page builds itself from it. */
json_t *view_vehicle(const struct setup *setup, bool has_car);

/* `car` and `drive` may both be NULL. */
json_t *view_state(const struct node *node, const struct car *car, const struct drive *drive);
