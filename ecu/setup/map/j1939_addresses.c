#include "setup/map/j1939_addresses.h"

#include "formats/dbc/catalog.h"

enum {
    FAN_DRIVE_ADDRESS = 0x4E,
};

/* A file that has one PGN for several destinations means each of them. */
static bool is_placeholder(const struct dbc_set *dbcs, const struct dbc_message *message)
{
    uint8_t destination = j1939_destination(message->id);

    for (size_t i = 0; destination == 0 && i < dbcs->message_count; i++) {
        const struct dbc_message *other = dbcs->messages[i];

        if (other->j1939 && j1939_pgn(other->id) == j1939_pgn(message->id) &&
            j1939_destination(other->id) != 0) {
            return false;
        }
    }
    return dbc_may_be_placeholder(message->id);
}

static void set_destination(struct com_message *message, uint8_t destination)
{
    message->filter.id = j1939_to(message->filter.id, destination);
    message->filter.mask &= ~J1939_DESTINATION_MASK;
    message->filter.has_destination = true;
}

void describe_destination(const struct dbc_set *dbcs, const struct dbc_message *message,
                          const struct map_rule *keys, struct com_message *described)
{
    bool is_given = keys->given[MAP_J1939_DESTINATION] != NULL;
    bool takes_any = is_given && keys->j1939_destination == MAP_ANY_ADDRESS;
    uint8_t destination =
        is_given && !takes_any ? (uint8_t)keys->j1939_destination : j1939_destination(message->id);

    if (!described->j1939 || !j1939_has_destination(message->id)) {
        return;
    }
    destination = destination == J1939_NULL_ADDRESS ? J1939_GLOBAL_ADDRESS : destination;
    described->start.id = j1939_to(described->start.id, destination);
    if (described->transmitter == SENT_BY_NODE) {
        described->filter.id = described->start.id;
        return;
    }
    described->has_placeholder = !is_given && is_placeholder(dbcs, message);
    set_destination(described, destination);
    described->filter.has_destination = !takes_any && !described->has_placeholder;
}

void give_own_address(const struct j1939_setup *j1939, struct com_message *message)
{
    if (!j1939->enabled || !message->j1939) {
        return;
    }
    if (message->transmitter == SENT_BY_NODE) {
        message->start.id = message->filter.id = j1939_from(message->start.id, j1939->address);
    } else if (message->has_placeholder) {
        set_destination(message, j1939->address);
        if (j1939_destination(message->start.id) != J1939_GLOBAL_ADDRESS) {
            message->start.id = j1939_to(message->start.id, j1939->address);
        }
    }
}

static bool check_codes_differ(const struct profile *profile, struct problem *problem)
{
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        struct spn_fmi fault = profile->dtcs[dtc].j1939;
        enum dtc first = dtc_with_fault(profile, fault);

        if (first != dtc) {
            return fail(problem,
                        "%s and %s are both SPN %u FMI %u; give one of them another, under "
                        "[j1939] in the profile",
                        profile->dtcs[first].name, profile->dtcs[dtc].name, fault.spn, fault.fmi);
        }
    }
    return true;
}

static void tell_of_other_source(const struct com_message *message, uint8_t address)
{
    uint8_t source = j1939_source(message->start.id);

    tell_user("notice: with j1939 = on, %s goes out from the node's address %02X; to keep %02X, "
              "add --set j1939.address=%02X",
              message->name, address, source, source);
}

bool settle_j1939_addresses(struct node_setup *node, struct problem *problem)
{
    struct message_table *table = &node->table;
    size_t count = table->message_count;
    bool has_told = false;

    if (!node->j1939.enabled) {
        return true;
    }
    /* Each is entered again, since a frame finds its message by the ID. */
    for (table->message_count = 0; table->message_count < count;) {
        struct com_message message = table->messages[table->message_count];
        uint8_t source = j1939_source(message.start.id);

        if (message.transmitter == SENT_BY_NODE && message.j1939 && !has_told &&
            source != node->j1939.address && source != J1939_NULL_ADDRESS) {
            tell_of_other_source(&message, node->j1939.address);
            has_told = true;
        }
        give_own_address(&node->j1939, &message);
        table_append(table, &message);
    }
    for (size_t i = 0; i < count; i++) {
        const struct com_message *message = &table->messages[i];
        size_t first = table_match(table, SENT_BY_NODE, &message->start, 0);

        if (message->transmitter == SENT_BY_NODE && first < i) {
            return fail(problem,
                        "with j1939 = on the node has one address, so %s and %s would share the "
                        "ID %08X; send only one of them",
                        table->messages[first].name, message->name, message->start.id);
        }
    }
    return check_codes_differ(&node->profile, problem);
}

uint8_t usual_j1939_address(const struct node_setup *node)
{
    for (size_t i = 0; !node->j1939.enabled && i < node->table.message_count; i++) {
        const struct com_message *message = &node->table.messages[i];

        if (message->transmitter == SENT_BY_NODE && message->j1939 &&
            j1939_source(message->start.id) < J1939_NULL_ADDRESS) {
            return j1939_source(message->start.id);
        }
    }
    return FAN_DRIVE_ADDRESS;
}
