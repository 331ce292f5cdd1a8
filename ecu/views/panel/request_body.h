/* Reads the JSON that a client posts. What it asks for becomes a line of steps, which the caller
 * frees, and which the step reader checks like any other. Each returns NULL after a problem. */
#pragma once

#include <jansson.h>

#include "base/problem.h"
#include "bench/car.h"
#include "core/node/node.h"

/* The caller releases it. */
json_t *read_json_object(const char *text, size_t bytes, struct problem *problem);

/* {"part": NAME, "fault": WORD} */
char *fault_line_of(const struct node_setup *node, json_t *body, struct problem *problem);

/* Any of the car's controls, which takes the car from the script; or {"script": true|false}. */
char *car_line_of(const struct car *car, json_t *body, struct problem *problem);
