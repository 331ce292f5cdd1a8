#include "setup/map/any_signal.h"

#include "setup/map/j1939_addresses.h"
#include "setup/map/message_rules.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"

bool bindings_find_signal(const struct bindings *bindings, const struct node_setup *node,
                          const char *path, struct dbc_place *place, struct problem *problem)
{
    struct problem ignored;

    return dbc_find_signal(&bindings->dbcs, path, place, problem) ||
           (dbc_find_signal(&bindings->builtin, path, place, &ignored) &&
            table_entry_for(&node->table, SENT_BY_NODE, place->message) != NULL);
}

bool bindings_find_message(const struct bindings *bindings, const struct node_setup *node,
                           const char *name, const struct dbc_message **message,
                           struct problem *problem)
{
    struct problem ignored;

    return dbc_find_message(&bindings->dbcs, name, message, problem) ||
           (dbc_find_message(&bindings->builtin, name, message, &ignored) &&
            table_entry_for(&node->table, SENT_BY_NODE, *message) != NULL);
}

struct com_message bindings_describe_message(const struct bindings *bindings,
                                             const struct node_setup *node,
                                             const struct dbc_message *message)
{
    const struct com_message *entry = table_entry_for(&node->table, SENT_BY_NODE, message);
    struct message_rule rule = message_rule_for(bindings->message_rules, message);

    entry = entry != NULL ? entry : table_entry_for(&node->table, SENT_BY_RESTBUS, message);
    struct com_message described =
        entry != NULL ? *entry : describe_message(&bindings->dbcs, &rule, SENT_BY_RESTBUS, NULL);

    give_own_address(&node->j1939, &described);
    described.signals = NULL;
    described.signal_count = 0;
    return described;
}

static bool describe_carrier(const struct bindings *bindings, const struct node_setup *node,
                             const struct dbc_message *message, struct com_message *described,
                             struct problem *problem)
{
    const struct com_message *entry = table_entry_for(&node->table, SENT_BY_RESTBUS, message);

    if (entry != NULL) {
        *described = *entry;
        described->signals = NULL;
        described->signal_count = 0;
        return true;
    }
    *described = bindings_describe_message(bindings, node, message);
    if (described->transmitter == SENT_BY_NODE) {
        described->transmitter = SENT_BY_RESTBUS;
        described->stays_inside = true;
        described->is_played = false;
        return !is_own_output(message) ||
               fail(problem, "the ECU sends %s, so it cannot be set; expect it instead",
                    message->name);
    }
    described->cycle_us = described->cycle_us > 0 ? described->cycle_us : DEFAULT_CYCLE_US;
    return check_sendable(message, described, problem);
}

bool bindings_find_settable(const struct bindings *bindings, const struct node_setup *node,
                            const char *path, struct settable *settable, struct problem *problem)
{
    if (!bindings_find_signal(bindings, node, path, &settable->place, problem) ||
        !plain_signal(settable->place, &settable->row, problem) ||
        !describe_carrier(bindings, node, settable->place.message, &settable->message, problem)) {
        return false;
    }
    const struct com_message *own =
        table_entry_for(&node->table, SENT_BY_NODE, settable->place.message);
    const struct protection *protection = settable->message.protection;
    struct signal_layout nibble = protection_nibble(protection);
    bool is_counter = layouts_overlap(&settable->row.layout, &protection->counter);

    settable->own_message = own != NULL ? (size_t)(own - node->table.messages) : 0;
    settable->row.slot = SLOT_CONSTANT;
    if (signal_end_byte(&settable->row.layout) > settable->message.start.length) {
        return fail(problem, "%s lies beyond the length that the map gives %s, which is %d",
                    settable->place.signal->name, settable->message.name,
                    settable->message.start.length);
    }
    return (!is_counter && !layouts_overlap(&settable->row.layout, &nibble) &&
            !layouts_overlap(&settable->row.layout, &protection->checksum)) ||
           fail(problem, "%s is filled in for each frame; to spoil it, write fault %s = %s",
                settable->place.signal->name, settable->message.name,
                is_counter ? "stuck-counter" : "bad-checksum");
}

size_t table_add_settable(struct message_table *table, const struct settable *settable)
{
    struct com_signal row = settable->row;
    struct problem has_room;

    row.slot = (uint16_t)table->slot_count++;
    message_add_signal(table_message(table, &settable->message, &has_room), &row);
    return row.slot;
}

bool row_rides_with(const struct com_message *message, const struct com_signal *row,
                    const struct com_signal *other)
{
    struct frame page = message->start;

    com_signal_select(row, &page);
    return com_signal_is_selected(other, &page);
}

bool rows_share_bits(const struct com_message *message, const struct com_signal *row,
                     const struct com_signal *other)
{
    return other->layout.start_bit == row->layout.start_bit && row_rides_with(message, row, other);
}
