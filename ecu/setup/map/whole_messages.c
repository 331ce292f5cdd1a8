#include "setup/map/whole_messages.h"

#include "setup/map/page_bits.h"
#include "setup/map/start_values.h"
#include "setup/map/table_builder.h"

/* With no value it keeps a map's payload. Without one, it says "not available" if it can. */
static void rest_on_payload(const struct com_message *message, struct com_signal *row)
{
    row->has_idle = !message->has_payload && (row->no_reading.count > 0 || row->invalid.count > 0);
    row->idle_is_valid = false;
}

static bool add_peer_message(const struct bindings *bindings, const struct message_rule *rule,
                             struct message_table *table, struct problem *problem)
{
    const struct dbc_message *message = rule->message;
    struct com_message described = describe_played_message(&bindings->dbcs, rule, SENT_BY_RESTBUS);
    struct com_message *entry = table_entry_for(table, SENT_BY_RESTBUS, message);

    if (!check_sendable(message, &described, problem)) {
        return false;
    }
    entry = entry != NULL ? entry : table_message(table, &described, problem);
    if (entry == NULL) {
        return fail_in(problem, message->file_name, message->line);
    }
    if (table_entry_for(table, SENT_BY_RESTBUS, message) != entry) {
        return fail_at(problem, message->file_name, message->line,
                       "%s has the same ID as %s; in a map, write [%s] send = no", message->name,
                       entry->name, message->name);
    }
    entry->is_played = true;
    entry->start.fd = described.start.fd;
    for (size_t row = 0; row < entry->signal_count; row++) {
        rest_on_payload(entry, &entry->signals[row]);
    }
    return check_start_values(message, entry, problem);
}

bool add_peer_messages(const struct bindings *bindings, struct node_setup *node,
                       struct problem *problem)
{
    for (size_t i = 0; bindings->senders.peers != NULL && i < bindings->dbcs.message_count; i++) {
        struct message_rule rule =
            message_rule_for(bindings->message_rules, bindings->dbcs.messages[i]);

        if (sending_of(&bindings->senders, &rule) == SENDING_AS_PEER &&
            !add_peer_message(bindings, &rule, &node->table, problem)) {
            return false;
        }
    }
    return true;
}

/* Where the map has bound the bits itself, that stands. */
static void send_sensor(enum input input, uint16_t slot, const struct com_message *inner,
                        struct com_message *sent)
{
    for (size_t i = 0; i < inner->signal_count; i++) {
        struct com_signal row = inner->signals[i];
        struct problem ignored;

        if (row.slot == input && check_bits_are_free(sent, &row, &ignored)) {
            rest_on_payload(sent, &row);
            row.slot = slot;
            row.saturates = true;
            message_add_signal(sent, &row);
        }
    }
}

/* Under J1939 another source address is another ECU, and the null address stands for any. */
static bool is_from_same_sender(const struct com_message *heard, const struct com_message *sent)
{
    return heard->start.id == sent->start.id &&
           (sent->is_played || !sent->j1939 ||
            (sent->start.id & J1939_SOURCE_MASK) != J1939_NULL_ADDRESS);
}

static void bind_own_sensors(const struct bindings *bindings, struct node_setup *node)
{
    for (enum input input = 0; input < node->profile.input_count; input++) {
        const struct dbc_message *message = bindings->input_places[input].message;
        struct com_message *sent =
            message != NULL ? table_entry_for(&node->table, SENT_BY_NODE, message) : NULL;
        struct com_message *inner = (struct com_message *)input_row(&node->table, input).message;

        if (sent != NULL && is_from_same_sender(inner, sent)) {
            struct feed *feed = &node->feeds[input];

            inner->stays_inside = true;
            feed->is_own_sensor = true;
            feed->sensor_message = (uint16_t)(sent - node->table.messages);
            feed->sensor_slot = (uint16_t)node->table.slot_count++;
            send_sensor(input, feed->sensor_slot, inner, sent);
        }
    }
}

static bool is_in_table(const struct node_setup *node, const struct dbc_message *message)
{
    return table_entry_for(&node->table, SENT_BY_NODE, message) != NULL ||
           table_entry_for(&node->table, SENT_BY_RESTBUS, message) != NULL;
}

static bool check_sections_are_sent(const struct bindings *bindings, const struct node_setup *node,
                                    struct problem *problem)
{
    const struct ini_entry *own_nodes = bindings->map.settings[MAP_NODE];

    for (guint i = 0; i < bindings->message_rules->len; i++) {
        const struct message_rule *rule =
            &g_array_index(bindings->message_rules, struct message_rule, i);
        const struct ini_entry *const *given = rule->keys->given;
        /* With a counter or checksum, a cycle also serves to watch the message. */
        const struct ini_entry *entry = given[MAP_PAYLOAD] != NULL        ? given[MAP_PAYLOAD]
                                        : is_protected(&rule->protection) ? NULL
                                                                          : given[MAP_CYCLE];

        if (entry != NULL && given[MAP_SEND] == NULL && !is_in_table(node, rule->message) &&
            !is_sent_by(rule->message, own_nodes != NULL ? own_nodes->value : NULL)) {
            return fail_at(problem, bindings->map.name, entry->line,
                           "%s has a %s, but nothing sends it; add send = yes, or send = no if "
                           "only steps are to send it",
                           rule->message->name, entry->key);
        }
    }
    return true;
}

GPtrArray *messages_without_cycle(const struct bindings *bindings, const struct node_setup *node)
{
    GPtrArray *messages = g_ptr_array_new();

    for (size_t i = 0; i < bindings->dbcs.message_count; i++) {
        const struct dbc_message *message = bindings->dbcs.messages[i];
        struct message_rule rule = message_rule_for(bindings->message_rules, message);

        if (sending_of(&bindings->senders, &rule) == SENDING_LACKS_CYCLE &&
            table_entry_for(&node->table, SENT_BY_NODE, message) == NULL) {
            g_ptr_array_add(messages, (gpointer)message);
        }
    }
    return messages;
}

static bool check_nodes_send(const struct bindings *bindings, const struct node_setup *node,
                             struct problem *problem)
{
    const struct senders *senders = &bindings->senders;
    const char *nodes = senders->peers != NULL ? senders->peers : senders->ecu;

    for (size_t i = 0; nodes != NULL && i < node->table.message_count; i++) {
        const struct com_message *message = &node->table.messages[i];

        if (senders->peers != NULL ? message->is_played && message->transmitter == SENT_BY_RESTBUS
                                   : message->transmitter == SENT_BY_NODE) {
            return true;
        }
    }
    return nodes == NULL ||
           fail(problem,
                "no message of %s has a cycle, so none would be sent; in a map, write [MESSAGE] "
                "cycle = 100 ms, or draft one from a log: fanecu check --dbc FILE --node NAME LOG",
                nodes);
}

static size_t bytes_needed(const struct com_message *message)
{
    const struct protection *protection = message->protection;
    size_t needed =
        MAX(signal_end_byte(&protection->counter), signal_end_byte(&protection->checksum));

    for (size_t i = 0; i < protection->covered_count; i++) {
        needed = MAX(needed, signal_end_byte(&protection->covered[i]));
    }
    for (size_t i = 0; i < message->signal_count; i++) {
        needed = MAX(needed, signal_end_byte(&message->signals[i].layout));
    }
    return needed;
}

static bool check_lengths(const struct bindings *bindings, const struct node_setup *node,
                          struct problem *problem)
{
    for (guint i = 0; i < bindings->message_rules->len; i++) {
        const struct message_rule *rule =
            &g_array_index(bindings->message_rules, struct message_rule, i);
        const struct ini_entry *length = rule->keys->given[MAP_LENGTH];

        for (enum transmitter side = SENT_BY_NODE; length != NULL && side <= SENT_BY_RESTBUS;
             side++) {
            const struct com_message *entry = table_entry_for(&node->table, side, rule->message);

            if (entry != NULL && bytes_needed(entry) > entry->start.length) {
                return fail_at(problem, bindings->map.name, length->line,
                               "the signals in use in %s need %zu bytes; give at least that",
                               entry->name, bytes_needed(entry));
            }
        }
    }
    return true;
}

static bool finish_own_messages(const struct bindings *bindings, struct node_setup *node,
                                bool checks, struct problem *problem)
{
    for (size_t i = 0; i < bindings->dbcs.message_count; i++) {
        const struct dbc_message *message = bindings->dbcs.messages[i];
        struct com_message *entry = table_entry_for(&node->table, SENT_BY_NODE, message);

        if (entry != NULL && checks && !check_start_values(message, entry, problem)) {
            return false;
        }
        if (entry != NULL) {
            add_pages_on_demand(message, entry);
        }
    }
    return true;
}

static bool set_sleep(const struct map *map, struct node_setup *node, struct problem *problem)
{
    const struct ini_entry *entry = map->settings[MAP_SLEEP_AFTER];

    node->sleeps = entry != NULL;
    node->sleep_after_us = map->sleep_after_us;
    return entry == NULL || node->feeds[INPUT_IGNITION].source != SOURCE_NONE ||
           fail_at(problem, map->name, entry->line,
                   "nothing feeds Ignition, so the key is never off; add [Ignition] from = "
                   "MESSAGE.SIGNAL, or from = traffic");
}

bool finish_messages(const struct bindings *bindings, const struct binding_request *request,
                     struct node_setup *node, struct problem *problem)
{
    bool only_looks = request->may_lack_coolant && !request->nodes_are_peers;
    /* Else check is about to guess or draft what is missing. */
    bool is_complete = !request->nodes_are_peers && !request->is_for_draft &&
                       node->feeds[INPUT_COOLANT_TEMP].source != SOURCE_NONE;

    bind_own_sensors(bindings, node);
    return check_lengths(bindings, node, problem) &&
           finish_own_messages(bindings, node, is_complete, problem) &&
           (!is_complete || set_sleep(&bindings->map, node, problem)) &&
           (request->is_for_steps || check_sections_are_sent(bindings, node, problem)) &&
           (only_looks || check_nodes_send(bindings, node, problem));
}
