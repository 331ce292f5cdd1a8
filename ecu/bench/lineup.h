/* Who is on a bench, besides the restbus, the car and the scan tool. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

enum ecu_kind {
    ECU_OUR_NODE,
    ECU_PROGRAM, /* the user's, on the bench's clock */
    ECU_ON_BUS,
};

/* All zeroes is our node alone. Its texts are borrowed. */
struct lineup {
    enum ecu_kind ecu;
    const char *ecu_command;
    struct text_list peer_commands;
    const char *bus; /* a real one that holds the DUT, or else peers; may be NULL */

    int64_t watchdog_us; /* 0 for the default */
    bool wait_for_debugger;
    int64_t tolerance_us; /* at the ends of "for" and "within" */
};

static inline bool lineup_has_dut(const struct lineup *lineup)
{
    return lineup->ecu != ECU_OUR_NODE;
}

static inline bool lineup_has_programs(const struct lineup *lineup)
{
    return lineup->ecu == ECU_PROGRAM || lineup->peer_commands.count > 0;
}

/* Whether anyone may send a message that neither our node nor the restbus does. */
static inline bool lineup_has_others(const struct lineup *lineup)
{
    return lineup_has_dut(lineup) || lineup_has_programs(lineup) || lineup->bus != NULL;
}
