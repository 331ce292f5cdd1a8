/* The calibrations that the node runs on, for the API. */
#pragma once

#include <jansson.h>

#include "bench/bench.h"

/* Every key that can have an effect on this vehicle, the profile's own lines first. */
json_t *calibrations_json(const struct bench *bench);

/* Only the keys that have changed since launch, with their values. */
json_t *calibrated_json(const struct bench *bench);
