/* Puts together the J1939 groups that a log holds in pieces, for each of its buses apart. */
#pragma once

#include <glib.h>

#include "core/j1939/tp_receiver.h"
#include "formats/log/common/entry.h"

/* Starts from all zeroes, and takes no memory before the first piece. */
struct group_assembler {
    GPtrArray *buses;
};

/* Takes any entry. Returns whether it completes a group, whose data lasts until the next call. */
bool assemble_group(struct group_assembler *assembler, const struct log_entry *entry,
                    struct group *group);

/* Of the transfers that began, and timed out, were aborted or lack a packet. */
long count_broken_transfers(const struct group_assembler *assembler);

void group_assembler_clear(struct group_assembler *assembler);
