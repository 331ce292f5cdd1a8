#include "replay/id_statistics.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    IDS_LISTED = 12,
};

void id_statistics_start(struct id_statistics *id_statistics, const struct node_setup *setup)
{
    id_statistics->setup = setup;
    id_statistics->sent = node_sent_ids(setup);
    id_statistics->received = node_received_ids(setup);
}

static struct id_role role_of(const struct id_statistics *id_statistics, const struct frame *frame)
{
    struct id_role role = {.received = id_list_matches(&id_statistics->received, frame)};

    for (enum input input = 0; input < INPUT_COUNT; input++) {
        const struct input_binding *binding = &id_statistics->setup->plan.inputs[input];

        if (binding->source == SOURCE_SIGNAL && id_filter_matches(&binding->filter, frame)) {
            role.inputs |= (uint16_t)(1U << input);
        }
    }
    role.own = role.inputs == 0 && id_list_matches(&id_statistics->sent, frame);
    return role;
}

struct id_role id_statistics_search(struct id_statistics *id_statistics, const struct frame *frame)
{
    uint32_t key = id_statistics_key(frame);
    size_t index = id_statistics_home(key);

    while (id_statistics->slots[index].key != key && id_statistics->slots[index].key != 0) {
        index = (index + 1) % ID_STATISTICS_SLOTS;
    }
    struct id_statistics_slot *slot = &id_statistics->slots[index];

    if (slot->key == 0) {
        if (id_statistics->id_count == ID_STATISTICS_SLOTS / 2) {
            return role_of(id_statistics, frame);
        }
        id_statistics->id_count++;
        *slot = (struct id_statistics_slot){.key = key, .role = role_of(id_statistics, frame)};
    }
    slot->frames++;
    return slot->role;
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct id_statistics_slot *one = left;
    const struct id_statistics_slot *other = right;

    if (one->frames != other->frames) {
        return one->frames > other->frames ? -1 : 1;
    }
    return (one->key > other->key) - (one->key < other->key);
}

void id_statistics_describe(const struct id_statistics *id_statistics, char *text, size_t bytes)
{
    struct id_statistics_slot *slots = memcpy(g_malloc0(sizeof id_statistics->slots),
                                              id_statistics->slots, sizeof id_statistics->slots);
    size_t count = id_statistics->id_count;
    size_t used =
        (size_t)snprintf(text, bytes, "%zu%s ID%s", count,
                         count == ID_STATISTICS_SLOTS / 2 ? " or more" : "", count == 1 ? "" : "s");

    qsort(slots, ID_STATISTICS_SLOTS, sizeof *slots, most_frequent_first);
    for (size_t i = 0; i < count && i < IDS_LISTED && used < bytes; i++) {
        used += (size_t)snprintf(text + used, bytes - used, "%s%0*X%s", i == 0 ? ": " : ", ",
                                 slots[i].key & ID_STATISTICS_KEY_EXTENDED ? 8 : 3,
                                 slots[i].key & FRAME_EXTENDED_ID_MAX,
                                 i + 1 == IDS_LISTED && count > IDS_LISTED ? ", ..." : "");
    }
    free(slots);
}
