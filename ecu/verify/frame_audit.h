/* Watches the ECU's messages through every experiment: their cycle, counter and checksum. */
#pragma once

#include "verify/access.h"

enum frame_aspect {
    ASPECT_CYCLE,
    ASPECT_COUNTER,
    ASPECT_CHECKSUM,
    ASPECT_COUNT,
};

struct audited_message {
    const struct com_message *message;
    int64_t cycle_us; /* 0 if it has none to keep */
    size_t frame_count;
    size_t gap_count;
    int64_t gaps_us;
    /* The first of each kind, as "the counter repeated", and when; NULL while there is none. */
    char *faults[ASPECT_COUNT];
    int64_t fault_us[ASPECT_COUNT];

    /* Of the present run. */
    struct counter_state counter;
    int64_t heard_us;
    int64_t late_us; /* what its frames have fallen behind the slowest pace that is allowed */
    int64_t early_us;
    int64_t paced_since_us;
    size_t paced_count;
};

struct frame_audit {
    const struct access *access;
    GArray *messages; /* of struct audited_message */
    bool key_is_off;  /* an ECU may then go to sleep */
};

void frame_audit_open(struct frame_audit *audit, const struct access *access);
void frame_audit_close(struct frame_audit *audit);

static inline struct audited_message *audited_at(const struct frame_audit *audit, size_t place)
{
    return &g_array_index(audit->messages, struct audited_message, place);
}

/* For a new run, and each turn of the key: it forgets the frames before. */
void frame_audit_restart(struct frame_audit *audit, bool key_is_off);

void frame_audit_see(struct frame_audit *audit, int64_t time_us, const struct frame *frame);

/* A change may bring an extra frame. */
void frame_audit_see_change(struct frame_audit *audit);

/* Finds a message that has stopped. */
void frame_audit_look(struct frame_audit *audit, int64_t time_us);
