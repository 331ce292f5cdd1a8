/* Reads what a client asks the API to change. A request with any mistake changes nothing. */
#pragma once

#include <jansson.h>

#include "base/problem.h"
#include "bench/drive.h"

/* The caller releases it. Returns NULL after a problem. */
json_t *read_json_object(const char *text, size_t bytes, struct problem *problem);

/* {"part": NAME, "fault": WORD} */
bool read_fault_change(const struct profile *profile, json_t *body, struct fault *fault,
                       struct problem *problem);

/* Any of the car's controls, which takes the car from the script; or {"script": true|false}. */
bool apply_car_change(struct car *car, struct drive *drive, json_t *body, struct problem *problem);
