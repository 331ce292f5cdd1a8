/* A scenario file, read and checked: the node that it asks for, and its steps.
 * Whatever can be wrong with a file is found here, before anything runs. */
#pragma once

#include "bench/step.h"
#include "setup/setup.h"

struct scenario {
    char *path;
    char *profile; /* the name or the path that its own line gives; may be NULL */
    struct setup *setup;
    GPtrArray *steps;
};

struct scenario_request {
    struct setup_request setup; /* its profile and its settings win over the file's */
    bool on_bus;                /* refuse whatever needs the inside of our own node */
};

/* Both return NULL after a problem. `text` is from base/file.h. */
struct scenario *scenario_load(const char *path, const struct scenario_request *request,
                               struct problem *problem);
struct scenario *scenario_parse(const char *path, const char *text,
                                const struct scenario_request *request, struct problem *problem);
void scenario_free(void *scenario);
