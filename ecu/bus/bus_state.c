#include "bus/bus_state.h"

#include <inttypes.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include "base/problem.h"
#include "core/can/instant.h"

#define QUIET_US US_PER_S

static void tell(const char *name, enum bus_error bus_error)
{
    switch (bus_error) {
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
static bool is_hiccup(const struct bus_state *bus_state, enum bus_error bus_error)
{
    return bus_error == BUS_ERROR_NOT_SENT && !bus_state->went_passive &&
           bus_state->last_us - bus_state->first_us < QUIET_US;
}

static bool is_news(const struct bus_state *bus_state, enum bus_error bus_error)
{
    if (is_hiccup(bus_state, bus_error) && bus_state->hiccup_told) {
        return false;
    }
    /* An adapter that is back, but on a bad bus, must not go on being "gone". */
    bool is_back =
        bus_state->told >= BUS_ERROR_DOWN && bus_state->last_us - bus_state->away_us >= QUIET_US;

    return bus_error > bus_state->told || is_back;
}

void bus_state_note(struct bus_state *bus_state, enum bus_error bus_error, int64_t now_us)
{
    if (!bus_state->in_spell) {
        bus_state->in_spell = true;
        bus_state->first_us = now_us;
    }
    bus_state->last_us = now_us;
    if (bus_error >= BUS_ERROR_DOWN) {
        bus_state->away_us = now_us;
    }
    if (is_news(bus_state, bus_error)) {
        bus_state->told = bus_error;
        tell(bus_state->interface, bus_error);
    }
}

void bus_state_note_health(struct bus_state *bus_state, int64_t now_us)
{
    if (!bus_state->in_spell || bus_state->controller_ails ||
        now_us - bus_state->last_us < QUIET_US) {
        return;
    }
    if (is_hiccup(bus_state, bus_state->told)) {
        bus_state->hiccup_told = true;
    } else if (bus_state->told != BUS_ERROR_NONE) {
        tell_user("%s works again", bus_state->interface);
    }
    bus_state->in_spell = false;
    bus_state->went_passive = false;
    bus_state->told = BUS_ERROR_NONE;
}

void bus_state_note_error_frame(struct bus_state *bus_state, const struct frame *frame,
                                int64_t now_us)
{
    unsigned controller = (frame->id & CAN_ERR_CRTL) != 0 && frame->length > 1 ? frame->data[1] : 0;

    if ((controller & CAN_ERR_CRTL_RX_OVERFLOW) != 0) {
        bus_state_count_lost(bus_state, 1);
    }
    if ((frame->id & CAN_ERR_BUSOFF) != 0) {
        bus_state->controller_ails = true;
        bus_state_note(bus_state, BUS_ERROR_BUS_OFF, now_us);
    } else if ((controller & CAN_ERR_CRTL_TX_PASSIVE) != 0) {
        bus_state->went_passive = true;
        bus_state->controller_ails = true;
        bus_state_note(bus_state, BUS_ERROR_NOT_SENT, now_us);
    } else if ((frame->id & CAN_ERR_RESTARTED) != 0 || (controller & CAN_ERR_CRTL_ACTIVE) != 0) {
        bus_state->controller_ails = false;
        bus_state->last_us = now_us;
    }
}

void bus_state_count_lost(struct bus_state *bus_state, uint64_t frames)
{
    if (bus_state->frames_lost == 0) {
        tell_user("%s: receive overflow; lost frames are counted. If the machine was only busy, a "
                  "larger buffer helps: sudo sysctl net.core.rmem_max=2097152",
                  bus_state->interface);
    }
    bus_state->frames_lost += frames;
}

void bus_state_tell_total(const struct bus_state *bus_state)
{
    if (bus_state->frames_lost > 0) {
        tell_user("%s: frames lost on receiving: %" PRIu64, bus_state->interface,
                  bus_state->frames_lost);
    }
}
