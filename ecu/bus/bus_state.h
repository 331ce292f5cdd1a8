/* Tells the user what ails a CAN interface, and the likely cure. A spell of trouble lasts until a
 * second has passed without any; within it, only a graver mishap is news. It reads no clock. */
#pragma once

#include "core/can/frame.h"

/* From mild to grave. */
enum bus_error {
    BUS_ERROR_NONE,
    BUS_ERROR_NOT_SENT,
    BUS_ERROR_BUS_OFF,
    BUS_ERROR_DOWN,
    BUS_ERROR_GONE,
};

/* Starts from all zeroes, except the interface. */
struct bus_state {
    const char *interface;
    bool in_spell;
    int64_t first_us;
    int64_t last_us;
    int64_t away_us; /* when it was last down or gone */
    enum bus_error told;
    bool went_passive; /* in this spell */
    bool hiccup_told;
    bool controller_ails; /* by its own word, though sends may seem to work */
    uint64_t frames_lost;
};

void bus_state_note(struct bus_state *bus_state, enum bus_error bus_error, int64_t now_us);
void bus_state_note_error_frame(struct bus_state *bus_state, const struct frame *frame,
                                int64_t now_us);

/* A frame went out or came in. */
void bus_state_note_health(struct bus_state *bus_state, int64_t now_us);

/* Frames that a full receive buffer turned away. */
void bus_state_count_lost(struct bus_state *bus_state, uint64_t frames);
void bus_state_tell_total(const struct bus_state *bus_state);
