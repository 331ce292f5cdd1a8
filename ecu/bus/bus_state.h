/* Tells the user of each bus error, and its likely cure. The bus is in error until a second has
 * passed without one; until then, only a more severe error is told. It reads no clock. */
#pragma once

#include "core/can/frame.h"

/* In order of severity. */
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
    bool in_error;
    int64_t first_us;
    int64_t last_us;
    int64_t away_us; /* when it was last down or gone */
    enum bus_error told;
    bool went_passive; /* since first_us */
    bool congestion_told;
    bool controller_in_error; /* by its error frames, though sends may seem to work */
    uint64_t frames_lost;
};

void bus_state_note(struct bus_state *state, enum bus_error error, int64_t now_us);
void bus_state_note_error_frame(struct bus_state *state, const struct frame *frame, int64_t now_us);

/* A frame went out or came in. */
void bus_state_note_traffic(struct bus_state *state, int64_t now_us);

/* Frames that a full receive buffer turned away. */
void bus_state_count_lost(struct bus_state *state, uint64_t frames);
void bus_state_tell_total(const struct bus_state *state);
