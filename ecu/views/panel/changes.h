/* Reads what a client asks the API to change, as a step. Each returns NULL after a problem. */
#pragma once

#include <jansson.h>

#include "base/problem.h"
#include "bench/step.h"

/* The caller releases it. */
json_t *read_json_object(const char *text, size_t bytes, struct problem *problem);

/* {"part": NAME, "fault": WORD} */
struct step *read_fault_change(const struct node_setup *node, json_t *body,
                               struct problem *problem);

/* Any of the car's controls, which takes the car from the script; or {"script": true|false}. */
struct step *read_car_change(json_t *body, struct problem *problem);
