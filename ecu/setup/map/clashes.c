#include "setup/map/clashes.h"

#include <string.h>

#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"

static bool is_taken_over(const struct bindings *bindings, const struct message_table *table,
                          const struct dbc_message *message)
{
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *entry = &table->messages[i];

        if (entry->is_played && entry->dbc_id == message->id &&
            entry->start.extended == message->extended) {
            return true;
        }
    }
    for (guint i = 0; i < bindings->outputs->len; i++) {
        const struct dbc_message *other =
            g_array_index(bindings->outputs, struct output_binding, i).place.message;

        if (other->id == message->id && other->extended == message->extended) {
            return true;
        }
    }
    return false;
}

static const struct dbc_message *other_use_of(const struct bindings *bindings,
                                              const struct message_table *table, uint32_t id,
                                              bool extended)
{
    const struct dbc_set *dbcs = &bindings->dbcs;

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        if (message->id == id && message->extended == extended && !is_own_output(message) &&
            !is_taken_over(bindings, table, message)) {
            return message;
        }
    }
    return NULL;
}

static bool stands_in(const struct bindings *bindings, const struct message_table *table)
{
    for (size_t i = 0; i < table->message_count; i++) {
        if (table->messages[i].is_played) {
            return true;
        }
    }
    return bindings->outputs->len > 0;
}

/* The message of another node of the DBC that has the ID of our replies; or NULL. */
static const struct dbc_message *rival_reply(const struct bindings *bindings,
                                             const struct node_setup *setup)
{
    for (size_t i = 0; setup->diag.enabled && i < ADDRESSING_COUNT; i++) {
        const struct dbc_message *other =
            other_use_of(bindings, &setup->table, setup->diag.ids[i].reply, i == ADDRESSING_29_BIT);

        if (other != NULL && !is_sent_by(other, bindings->senders.ecu)) {
            return other;
        }
    }
    return NULL;
}

void leave_diagnostics_to_their_node(const struct bindings *bindings, struct node_setup *setup)
{
    const struct dbc_message *other = rival_reply(bindings, setup);

    if (other != NULL && bindings->senders.ecu != NULL &&
        bindings->map.settings[MAP_DIAGNOSTICS] == NULL) {
        setup->diag.enabled = false;
        tell_user("notice: diagnostics are off, since the DBC gives their ID %03X to %s; a map can "
                  "turn them on: [map] diagnostics = on",
                  (unsigned)other->id, other->sender);
    }
}

/* Another node's frames on the request ID would be taken for commands, so both must be free. */
static bool check_xcp_id(const struct bindings *bindings, const struct node_setup *setup,
                         const char *key, uint32_t id, struct problem *problem)
{
    const struct dbc_message *other =
        other_use_of(bindings, &setup->table, id, xcp_id_filter(id).extended);

    /* A DBC may well describe the XCP frames themselves. */
    return !setup->xcp.enabled || other == NULL || strcasestr(other->name, "xcp") != NULL ||
           fail_at(problem, other->file_name, other->line,
                   "%s has ID %03X, which the node would use for XCP; move ours with --set %s=ID",
                   other->name, (unsigned)id, key);
}

bool bindings_check_sent_ids(const struct bindings *bindings, const struct node_setup *setup,
                             struct problem *problem)
{
    /* A map that sends, and says diagnostics = on, means the replies too. */
    bool replaces_ecu =
        stands_in(bindings, &setup->table) && bindings->map.settings[MAP_DIAGNOSTICS] != NULL;
    const struct dbc_message *other;

    for (size_t i = 0; i < setup->table.message_count; i++) {
        const struct com_message *message = &setup->table.messages[i];
        const struct frame *ours = &message->start;

        other = other_use_of(bindings, &setup->table, ours->id, ours->extended);
        if (other != NULL && message->transmitter == SENT_BY_NODE && ours->id != message->dbc_id) {
            return fail_at(
                problem, other->file_name, other->line,
                "%s has ID %08X, on which the node would send %s; choose another j1939_source",
                other->name, (unsigned)ours->id, message->name);
        }
        if (other != NULL && message->transmitter == SENT_BY_NODE) {
            return fail_at(problem, other->file_name, other->line,
                           "%s has ID %03X, on which the node would send %s. To move ours: "
                           "\"fanecu show fanecu.dbc > ours.dbc\", change each %u in it to a free "
                           "ID, delete the input messages that nothing will send, and add --dbc "
                           "ours.dbc. Or use --listen-only",
                           other->name, (unsigned)ours->id, message->name, (unsigned)ours->id);
        }
    }
    if (!check_xcp_id(bindings, setup, "xcp.request_id", setup->xcp.request_id, problem) ||
        !check_xcp_id(bindings, setup, "xcp.reply_id", setup->xcp.reply_id, problem)) {
        return false;
    }
    other = replaces_ecu ? NULL : rival_reply(bindings, setup);
    return other == NULL ||
           fail_at(problem, other->file_name, other->line,
                   "%s has ID %03X, on which the node would send diagnostic replies. Add "
                   "--no-diag, or move ours with --set diag.reply_id%s=ID%s",
                   other->name, (unsigned)other->id, other->extended ? "_29" : "",
                   stands_in(bindings, &setup->table)
                       ? ". If the node replaces that ECU, say so in a map: [map] diagnostics = on"
                       : "");
}

void tell_of_own_sensors(const struct bindings *bindings, const struct node_setup *node)
{
    g_autoptr(GString) others = g_string_new("");
    size_t first = INPUTS_MAX;

    for (size_t input = 0; input < node->profile.input_count; input++) {
        if (node->feeds[input].is_own_sensor && first == INPUTS_MAX) {
            first = input;
        } else if (node->feeds[input].is_own_sensor) {
            g_string_append_printf(others, "%s%s", others->len == 0 ? ". So it is with " : ", ",
                                   node->profile.inputs[input].name);
        }
    }
    if (first < INPUTS_MAX) {
        tell_user(
            "notice: only %s would feed %s, and we send that message. It is our own sensor, and "
            "has no value until a set step, the panel, demo or a log gives it one%s",
            bindings->input_places[first].message->name, node->profile.inputs[first].name,
            others->str);
    }
}
