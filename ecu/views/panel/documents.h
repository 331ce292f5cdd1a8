/* The two documents that the API serves. docs/panel.md lists their fields. */
#pragma once

#include <jansson.h>

#include "bench/bench.h"

/* What stays the same while the node runs. The page builds itself from it. */
json_t *view_vehicle(const struct setup *setup, bool has_car);

json_t *view_state(const struct bench *bench);
