#include "host/replay/census.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/text/allocate.h"

enum {
    IDS_LISTED = 12,
};

void census_start(struct census *census, const struct node_setup *setup)
{
    census->setup = setup;
    census->sent = node_sent_ids(setup);
    census->received = node_received_ids(setup);
}

static struct id_role role_of(const struct census *census, const struct frame *frame)
{
    struct id_role role = {.received = id_list_matches(&census->received, frame)};

    for (enum input input = 0; input < INPUT_COUNT; input++) {
        const struct input_binding *binding = &census->setup->plan.inputs[input];

        if (binding->source == SOURCE_SIGNAL && id_filter_matches(&binding->filter, frame)) {
            role.inputs |= (uint16_t)(1U << input);
        }
    }
    role.own = role.inputs == 0 && id_list_matches(&census->sent, frame);
    return role;
}

struct id_role census_search(struct census *census, const struct frame *frame)
{
    uint32_t key = census_key(frame);
    size_t index = census_home(key);

    while (census->slots[index].key != key && census->slots[index].key != 0) {
        index = (index + 1) % CENSUS_SLOTS;
    }
    struct census_slot *slot = &census->slots[index];

    if (slot->key == 0) {
        if (census->id_count == CENSUS_SLOTS / 2) {
            return role_of(census, frame);
        }
        census->id_count++;
        *slot = (struct census_slot){.key = key, .role = role_of(census, frame)};
    }
    slot->frames++;
    return slot->role;
}

static int most_frequent_first(const void *left, const void *right)
{
    const struct census_slot *one = left;
    const struct census_slot *other = right;

    if (one->frames != other->frames) {
        return one->frames > other->frames ? -1 : 1;
    }
    return (one->key > other->key) - (one->key < other->key);
}

void census_describe(const struct census *census, char *text, size_t bytes)
{
    struct census_slot *slots =
        memcpy(allocate(sizeof census->slots), census->slots, sizeof census->slots);
    size_t count = census->id_count;
    size_t used =
        (size_t)snprintf(text, bytes, "%zu%s ID%s", count,
                         count == CENSUS_SLOTS / 2 ? " or more" : "", count == 1 ? "" : "s");

    qsort(slots, CENSUS_SLOTS, sizeof *slots, most_frequent_first);
    for (size_t i = 0; i < count && i < IDS_LISTED && used < bytes; i++) {
        used += (size_t)snprintf(text + used, bytes - used, "%s%0*X%s", i == 0 ? ": " : ", ",
                                 slots[i].key & CENSUS_KEY_EXTENDED ? 8 : 3,
                                 slots[i].key & FRAME_EXTENDED_ID_MAX,
                                 i + 1 == IDS_LISTED && count > IDS_LISTED ? ", ..." : "");
    }
    free(slots);
}
