/* Tells the user what ails a CAN interface, and the likely cure. A spell of trouble lasts until a
 * second has passed without any; within it, only a graver mishap is news. It reads no clock. */
#pragma once

#include "core/can/frame.h"

/* From mild to grave. */
enum mishap {
    MISHAP_NONE,
    MISHAP_NOT_SENT,
    MISHAP_BUS_OFF,
    MISHAP_DOWN,
    MISHAP_GONE,
};

/* Starts from all zeroes, save the interface. */
struct trouble {
    const char *interface;
    bool in_spell;
    int64_t first_us;
    int64_t last_us;
    int64_t away_us; /* when it was last down or gone */
    enum mishap told;
    bool went_passive; /* in this spell */
    bool hiccup_told;
    bool controller_ails; /* by its own word, though sends may seem to work */
    uint64_t frames_lost;
};

void trouble_note(struct trouble *trouble, enum mishap mishap, int64_t now_us);
void trouble_note_error_frame(struct trouble *trouble, const struct frame *frame, int64_t now_us);

/* A frame went out or came in. */
void trouble_note_health(struct trouble *trouble, int64_t now_us);

/* Frames that a full receive buffer turned away. */
void trouble_count_lost(struct trouble *trouble, uint64_t frames);
void trouble_tell_total(const struct trouble *trouble);
