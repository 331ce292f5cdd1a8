/* Holds an ECU to a profile: plans the checks, plays them, and gives each a verdict. */
#pragma once

#include "verify/drives/logged.h"

#define DEFAULT_TOLERANCE_US (250 * US_PER_MS)

/* All that it points to must outlive the verification. */
struct verify_request {
    const struct setup *setup;     /* with the profile that is the manual */
    const struct setup *ecu_setup; /* for the bench; where our node is the ECU, it runs on this */
    struct rig *rig;
    int64_t tolerance_us;
    bool is_exact;
    bool is_on_bus;
    struct text_list only; /* patterns of names; none for all checks */
    unsigned drive_count;
    uint32_t seed;
    const struct logged_drive *logs;
    size_t log_count;

    /* Before each check that plays something; may be NULL. */
    void (*progress)(void *context, const char *name, int64_t played_us);
    void *context;
};

/* It must not move. */
struct verification {
    struct verify_request request;
    struct inquiry inquiry;
    GPtrArray *checks; /* those that have a verdict */
};

/* Returns false after a problem, which includes that no check of the fan could run. Ctrl-C on a bus
 * is none: it leaves fewer checks, and the player `interrupted`. Clear it in either case. */
bool verification_run(struct verification *verification, const struct verify_request *request,
                      struct problem *problem);
void verification_clear(struct verification *verification);
