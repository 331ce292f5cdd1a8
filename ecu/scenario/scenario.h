/* A scenario file, read and checked: the node that it asks for, and its steps.
 * Whatever can be wrong with a file is found here, before anything runs. */
#pragma once

#include "bench/lineup.h"
#include "bench/step.h"
#include "scenario/setups.h"

struct scenario {
    char *path;
    char *profile;       /* the name or the path that its own line gives; may be NULL */
    GPtrArray *settings; /* its calibrations, as KEY=VALUE */
    GPtrArray *steps;
    GPtrArray *included; /* the paths of the files that it includes */
    GString *warnings;   /* a line each, which the user has been told */
};

struct scenario_request {
    struct setups setups;
    struct lineup lineup; /* steps that it cannot play are refused */
};

/* Both return NULL after a problem. `text` is from base/file.h. */
struct scenario *scenario_load(const char *path, struct scenario_request *request,
                               struct problem *problem);
struct scenario *scenario_parse(const char *path, const char *text,
                                struct scenario_request *request, struct problem *problem);

/* As setups_get. */
const struct setup *scenario_setup(const struct scenario *scenario, struct setups *setups,
                                   struct problem *problem);
void scenario_free(void *scenario);
