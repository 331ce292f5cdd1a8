#include "host/bus/trouble.h"

#include <inttypes.h>
#include <linux/can.h>
#include <linux/can/error.h>

#include "core/can/instant.h"
#include "host/text/problem.h"

#define QUIET_US US_PER_S

static void tell(const char *name, enum mishap mishap)
{
    switch (mishap) {
    case MISHAP_NOT_SENT:
        tell_user("%s: frames are not getting out, so only the newest are kept. Most likely no "
                  "other node acknowledges: check its power, the cable, the bit rate and the "
                  "termination. If the bus is only busy: sudo ip link set %s txqueuelen 100",
                  name, name);
        break;
    case MISHAP_BUS_OFF:
        tell_user("%s: bus-off; check the bit rate and the wiring. For the adapter to restart by "
                  "itself: sudo ip link set %s down && sudo ip link set %s up type can "
                  "restart-ms 100",
                  name, name, name);
        break;
    case MISHAP_DOWN:
        tell_user("%s went down; waiting for it. To bring it up: sudo ip link set %s up", name,
                  name);
        break;
    case MISHAP_GONE:
        tell_user("%s is gone; waiting for it. Plug the adapter in, and bring it up under the same "
                  "name",
                  name);
        break;
    case MISHAP_NONE:
        break;
    }
}

/* A long reply can overfill the queue of a healthy bus for a moment, time and again. */
static bool is_hiccup(const struct trouble *trouble, enum mishap mishap)
{
    return mishap == MISHAP_NOT_SENT && !trouble->went_passive &&
           trouble->last_us - trouble->first_us < QUIET_US;
}

static bool is_news(const struct trouble *trouble, enum mishap mishap)
{
    if (is_hiccup(trouble, mishap) && trouble->hiccup_told) {
        return false;
    }
    /* An adapter that is back, but on a bad bus, must not go on being "gone". */
    bool is_back = trouble->told >= MISHAP_DOWN && trouble->last_us - trouble->away_us >= QUIET_US;

    return mishap > trouble->told || is_back;
}

void trouble_note(struct trouble *trouble, enum mishap mishap, int64_t now_us)
{
    if (!trouble->in_spell) {
        trouble->in_spell = true;
        trouble->first_us = now_us;
    }
    trouble->last_us = now_us;
    if (mishap >= MISHAP_DOWN) {
        trouble->away_us = now_us;
    }
    if (is_news(trouble, mishap)) {
        trouble->told = mishap;
        tell(trouble->interface, mishap);
    }
}

void trouble_note_health(struct trouble *trouble, int64_t now_us)
{
    if (!trouble->in_spell || trouble->controller_ails || now_us - trouble->last_us < QUIET_US) {
        return;
    }
    if (is_hiccup(trouble, trouble->told)) {
        trouble->hiccup_told = true;
    } else if (trouble->told != MISHAP_NONE) {
        tell_user("%s works again", trouble->interface);
    }
    trouble->in_spell = false;
    trouble->went_passive = false;
    trouble->told = MISHAP_NONE;
}

void trouble_note_error_frame(struct trouble *trouble, const struct frame *frame, int64_t now_us)
{
    unsigned controller = (frame->id & CAN_ERR_CRTL) != 0 && frame->length > 1 ? frame->data[1] : 0;

    if ((controller & CAN_ERR_CRTL_RX_OVERFLOW) != 0) {
        trouble_count_lost(trouble, 1);
    }
    if ((frame->id & CAN_ERR_BUSOFF) != 0) {
        trouble->controller_ails = true;
        trouble_note(trouble, MISHAP_BUS_OFF, now_us);
    } else if ((controller & CAN_ERR_CRTL_TX_PASSIVE) != 0) {
        trouble->went_passive = true;
        trouble->controller_ails = true;
        trouble_note(trouble, MISHAP_NOT_SENT, now_us);
    } else if ((frame->id & CAN_ERR_RESTARTED) != 0 || (controller & CAN_ERR_CRTL_ACTIVE) != 0) {
        trouble->controller_ails = false;
        trouble->last_us = now_us;
    }
}

void trouble_count_lost(struct trouble *trouble, uint64_t frames)
{
    if (trouble->frames_lost == 0) {
        tell_user("%s: receive overflow; lost frames are counted. If the machine was only busy, a "
                  "larger buffer helps: sudo sysctl net.core.rmem_max=2097152",
                  trouble->interface);
    }
    trouble->frames_lost += frames;
}

void trouble_tell_total(const struct trouble *trouble)
{
    if (trouble->frames_lost > 0) {
        tell_user("%s: frames lost on receiving: %" PRIu64, trouble->interface,
                  trouble->frames_lost);
    }
}
