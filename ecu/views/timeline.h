/* One line for each change of the node's status, as text, JSON or CSV. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "replay/status_changes.h"

/* {"time", "outputs": {signal: value}, "active_dtcs", "stored_dtcs", "key_on", "hold_s"} */
json_t *status_json(const struct profile *profile, int64_t time_us, const struct status *status);

/* {input: value or null}, of those that are bound. */
json_t *input_values_json(const struct node_setup *setup, const struct input_values *values);

struct timeline {
    FILE *stream;
    struct change_watch watch;
};

/* Each returns the observer that prints it. It never flushes the stream. */
struct node_observer timeline_start(struct timeline *timeline, const struct node_setup *setup,
                                    FILE *stream, bool json);
struct node_observer timeline_start_csv(struct timeline *timeline, const struct node_setup *setup,
                                        FILE *stream);
