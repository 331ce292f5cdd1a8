/* One line for each change of the node's status, as text or as JSON. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "core/node/node.h"

/* {"time", "outputs": {signal: value}, "active_dtcs", "stored_dtcs", "key_on", "hold_s"} */
json_t *status_json(const struct profile *profile, int64_t time_us, const struct status *status);

struct timeline {
    FILE *stream;
    const struct node_setup *setup;
    bool json;
    bool started;
    struct status printed;
};

/* Returns the observer that prints it. It never flushes the stream. */
struct node_observer timeline_start(struct timeline *timeline, const struct node_setup *setup,
                                    FILE *stream, bool json);

/* Starts it as one of the node's observers, so it must live as long. */
void timeline_attach(struct timeline *timeline, struct node *node, FILE *stream, bool json);
