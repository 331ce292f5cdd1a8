#include "bus/bus_state.h"

#include <inttypes.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include "base/problem.h"
#include "core/can/instant.h"

#define QUIET_US US_PER_S

static void tell(const char *name, enum bus_error error)
{
    switch (error) {
    case BUS_ERROR_NOT_SENT:
        tell_user("%s: frames are not getting out, so only the newest are kept. Most likely no "
                  "other node acknowledges: check its power, the cable, the bit rate and the "
                  "termination. If the bus is only busy: sudo ip link set %s txqueuelen 100",
                  name, name);
        break;
    case BUS_ERROR_BUS_OFF:
        tell_user("%s: bus-off; check the bit rate and the wiring. For the adapter to restart by "
                  "itself: sudo ip link set %s down && sudo ip link set %s up type can "
                  "restart-ms 100",
                  name, name, name);
        break;
    case BUS_ERROR_DOWN:
        tell_user("%s went down; waiting for it. To bring it up: sudo ip link set %s up", name,
                  name);
        break;
    case BUS_ERROR_GONE:
        tell_user("%s is gone; waiting for it. Plug the adapter in, and bring it up under the same "
                  "name",
                  name);
        break;
    case BUS_ERROR_NONE:
        break;
    }
}

/* A long reply can overfill the queue of a healthy bus for a moment, time and again. */
static bool is_brief_congestion(const struct bus_state *state, enum bus_error error)
{
    return error == BUS_ERROR_NOT_SENT && !state->went_passive &&
           state->last_us - state->first_us < QUIET_US;
}

static bool is_worth_reporting(const struct bus_state *state, enum bus_error error)
{
    if (is_brief_congestion(state, error) && state->congestion_told) {
        return false;
    }
    /* An adapter that is back, but on a bad bus, must not go on being "gone". */
    bool is_back = state->told >= BUS_ERROR_DOWN && state->last_us - state->away_us >= QUIET_US;

    return error > state->told || is_back;
}

void bus_state_note(struct bus_state *state, enum bus_error error, int64_t now_us)
{
    if (!state->in_error) {
        state->in_error = true;
        state->first_us = now_us;
    }
    state->last_us = now_us;
    if (error >= BUS_ERROR_DOWN) {
        state->away_us = now_us;
    }
    if (is_worth_reporting(state, error)) {
        state->told = error;
        tell(state->interface, error);
    }
}

void bus_state_note_traffic(struct bus_state *state, int64_t now_us)
{
    if (!state->in_error || state->controller_in_error || now_us - state->last_us < QUIET_US) {
        return;
    }
    if (is_brief_congestion(state, state->told)) {
        state->congestion_told = true;
    } else if (state->told != BUS_ERROR_NONE) {
        tell_user("%s works again", state->interface);
    }
    state->in_error = false;
    state->went_passive = false;
    state->told = BUS_ERROR_NONE;
}

void bus_state_note_error_frame(struct bus_state *state, const struct frame *frame, int64_t now_us)
{
    unsigned controller = (frame->id & CAN_ERR_CRTL) != 0 && frame->length > 1 ? frame->data[1] : 0;

    if ((controller & CAN_ERR_CRTL_RX_OVERFLOW) != 0) {
        bus_state_count_lost(state, 1);
    }
    if ((frame->id & CAN_ERR_BUSOFF) != 0) {
        state->controller_in_error = true;
        bus_state_note(state, BUS_ERROR_BUS_OFF, now_us);
    } else if ((controller & CAN_ERR_CRTL_TX_PASSIVE) != 0) {
        state->went_passive = true;
        state->controller_in_error = true;
        bus_state_note(state, BUS_ERROR_NOT_SENT, now_us);
    } else if ((frame->id & CAN_ERR_RESTARTED) != 0 || (controller & CAN_ERR_CRTL_ACTIVE) != 0) {
        state->controller_in_error = false;
        state->last_us = now_us;
    }
}

void bus_state_count_lost(struct bus_state *state, uint64_t frames)
{
    if (state->frames_lost == 0) {
        tell_user("%s: receive overflow; lost frames are counted. If the machine was only busy, a "
                  "larger buffer helps: sudo sysctl net.core.rmem_max=2097152",
                  state->interface);
    }
    state->frames_lost += frames;
}

void bus_state_tell_total(const struct bus_state *state)
{
    if (state->frames_lost > 0) {
        tell_user("%s: frames lost on receiving: %" PRIu64, state->interface, state->frames_lost);
    }
}
