/* The documents that the API serves. docs/reference/panel.md lists their fields. */
#pragma once

#include <jansson.h>

#include "bench/bench.h"

/* What stays the same while the node runs. The page builds itself from it. */
json_t *view_vehicle(const struct bench *bench);

/* The messages that the node or the restbus sends, with the signals that a step may name. */
json_t *view_messages(const struct setup *setup);

json_t *view_state(const struct bench *bench);

/* Rounded, so that 96.3 is not 96.30000000000001; null for NAN. */
json_t *json_measure(double value);
