#include "setup/map/any_signal.h"

#include "setup/map/message_rules.h"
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

    described.signals = NULL;
    described.signal_count = 0;
    return described;
}

static struct com_message *restbus_entry(const struct bindings *bindings, struct node_setup *node,
                                         const struct dbc_message *message, struct problem *problem)
{
    struct com_message *entry = table_entry_for(&node->table, SENT_BY_RESTBUS, message);
    struct com_message described = bindings_describe_message(bindings, node, message);

    if (described.transmitter == SENT_BY_NODE && entry == NULL) {
        fail(problem, "the ECU sends %s, so it cannot be set; expect it instead", message->name);
        return NULL;
    }
    if (entry != NULL || !check_sendable(message, &described, problem)) {
        return entry;
    }
    described.cycle_us = described.cycle_us > 0 ? described.cycle_us : DEFAULT_CYCLE_US;
    return table_message(&node->table, &described, problem);
}

bool bindings_add_signal(struct bindings *bindings, struct node_setup *node, struct dbc_place place,
                         uint8_t *slot, struct problem *problem)
{
    guint index = bindings->free_signals->len;
    bool known = g_ptr_array_find(bindings->free_signals, place.signal, &index);
    struct com_signal row;

    *slot = (uint8_t)(SLOT_FIRST_FREE + index);
    if (known) {
        return true;
    }
    if (*slot == SLOT_CONSTANT) {
        return fail(problem, "this is over the limit of %u signals that can be set", index);
    }
    if (!plain_signal(place, &row, problem)) {
        return false;
    }
    struct com_message *entry = restbus_entry(bindings, node, place.message, problem);

    if (entry == NULL) {
        return false;
    }
    if (layouts_overlap(&row.layout, &entry->protection.counter) ||
        layouts_overlap(&row.layout, &entry->protection.checksum)) {
        return fail(problem, "%s is filled in for each frame; to spoil it, write fault %s = %s",
                    place.signal->name, entry->name,
                    layouts_overlap(&row.layout, &entry->protection.counter) ? "stuck-counter"
                                                                             : "bad-checksum");
    }
    row.slot = *slot;
    message_add_signal(entry, &row);
    node->table.slot_count++;
    g_ptr_array_add(bindings->free_signals, (gpointer)place.signal);
    return true;
}
