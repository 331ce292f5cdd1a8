#include "setup/map/notices.h"

#include <glib.h>

char *notice_text(const struct node_setup *setup, const struct rx_notice *notice)
{
    unsigned taken = notice->taken;
    unsigned other = notice->other;

    if (notice->kind == NOTICE_OTHER_ADDRESS) {
        return g_strdup_printf("no OBD-II reply has come from %X, so %X is taken as the engine",
                               other, taken);
    }
    if (notice->kind == NOTICE_UNKNOWN_PID) {
        return g_strdup_printf("the length of PID %02X is not known, so PIDs behind it in the same "
                               "reply are not read; poll it last, or alone",
                               taken);
    }
    const char *name = setup->profile.inputs[notice->slot].name;
    const struct com_message *message = input_row(&setup->table, notice->slot).message;
    g_autofree char *cure =
        g_strdup_printf("; to choose, write in a map: [%s] j1939_source = 0x%02X", name, taken);

    return g_strdup_printf("%s comes from two sources, %02X and %02X; %s%s", name, taken, other,
                           input_row(&setup->table, notice->slot).signal->merges_sources
                               ? "their readings are mixed"
                               : "the first is followed until it falls silent",
                           message->j1939 ? cure : "");
}
