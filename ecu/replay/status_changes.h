/* Picks the changes of a node's status that are worth a line, and words them. The timeline, its CSV
 * file and the report's table of events all show these. */
#pragma once

#include <glib.h>

#include "replay/latest_inputs.h"

struct status_change {
    const struct node_setup *setup;
    int64_t time_us;
    const struct status *before; /* as of the last change; NULL for the first */
    const struct status *status;
    struct input_values inputs;
    const struct sample *samples; /* each input's last */
    const char *reasons;          /* "coolant, A/C" */
    const char *const *events;    /* "key off", "P0118 set: ..."; it ends with NULL */
};

struct change_watch {
    struct latest_inputs latest;
    int64_t from_us; /* earlier changes are not shown */
    void (*show)(void *context, const struct status_change *change);
    void *context;
    bool thins_duty; /* shows only its large steps, and where it rests; clear it to get all */
    bool started;
    int64_t duty_moved_us;
    struct status last;
    struct status shown;
};

/* Returns the observer that feeds it, for a node that has not yet advanced. */
struct node_observer
change_watch_start(struct change_watch *watch, const struct node_setup *setup,
                   void (*show)(void *context, const struct status_change *change), void *context);

/* What has happened between the two, as texts: "key off", "P0480 set: ...", "MIL on". With
 * each input's last sample, which may be NULL, a code also says why the input is invalid. */
GPtrArray *status_events(const struct profile *profile, const struct status *before,
                         const struct status *status, const struct sample *samples);

/* "coolant, A/C". The caller frees it. */
char *describe_reasons(const struct status *status);

/* "off", "low" or "high" */
const char *fan_level_name(const struct status *status);

/* "P0118 U0100". The caller frees it. */
char *list_codes(const struct profile *profile, dtc_set codes);
