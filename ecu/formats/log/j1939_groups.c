#include "formats/log/j1939_groups.h"

#include <string.h>

enum {
    BUSES_MAX = 32, /* any more count as the last */
    TRANSFERS_AT_ONCE = 64,
};

struct bus_transfers {
    char iface[LOG_IFACE_BYTES];
    struct tp_receiver receiver;
    max_align_t storage[];
};

static struct bus_transfers *bus_new(const char *iface)
{
    struct arena needed = {0};

    tp_receiver_in(&needed, TRANSFERS_AT_ONCE, TP_BYTES_MAX);
    struct bus_transfers *bus = g_malloc(sizeof *bus + needed.used_bytes);

    g_strlcpy(bus->iface, iface, sizeof bus->iface);
    bus->receiver =
        tp_receiver_in(&(struct arena){.storage = bus->storage}, TRANSFERS_AT_ONCE, TP_BYTES_MAX);
    tp_receiver_start(&bus->receiver, J1939_NULL_ADDRESS);
    return bus;
}

static struct bus_transfers *bus_of(GPtrArray *buses, const char *iface)
{
    for (guint i = 0; i < buses->len; i++) {
        struct bus_transfers *bus = buses->pdata[i];

        if (strcmp(bus->iface, iface) == 0 || i == BUSES_MAX - 1) {
            return bus;
        }
    }
    g_ptr_array_add(buses, bus_new(iface));
    return buses->pdata[buses->len - 1];
}

bool assemble_group(struct group_assembler *assembler, const struct log_entry *entry,
                    struct group *group)
{
    if (!is_transport_frame(&entry->frame)) {
        return false;
    }
    if (assembler->buses == NULL) {
        assembler->buses = g_ptr_array_new_with_free_func(g_free);
    }
    return tp_receive(&bus_of(assembler->buses, entry->iface)->receiver, &entry->frame,
                      entry->time_us, group);
}

long count_broken_transfers(const struct group_assembler *assembler)
{
    long count = 0;

    for (guint i = 0; assembler->buses != NULL && i < assembler->buses->len; i++) {
        count += (long)((struct bus_transfers *)assembler->buses->pdata[i])->receiver.broken_count;
    }
    return count;
}

void group_assembler_clear(struct group_assembler *assembler)
{
    g_clear_pointer(&assembler->buses, g_ptr_array_unref);
}
