/* POST /api/steps: plays steps of the scenario language on the live bench. See
 * docs/reference/stepping.md.
 */
#pragma once

#include "bench/bench.h"
#include "views/panel/server.h"

struct http_reply post_steps(struct bench *bench, json_t *body);
