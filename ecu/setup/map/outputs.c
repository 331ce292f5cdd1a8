#include "setup/map/outputs.h"

#include <string.h>

#include "base/assignment.h"
#include "base/names.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"

static const struct map_rule no_rule;

static void clear_binding(gpointer data)
{
    struct output_binding *output = data;

    g_free(output->name);
    g_free(output->source);
    g_free(output->origin);
}

GArray *output_bindings_new(void)
{
    GArray *outputs = g_array_new(FALSE, FALSE, sizeof(struct output_binding));

    g_array_set_clear_func(outputs, clear_binding);
    return outputs;
}

static struct output_binding *binding_at(const GArray *outputs, guint index)
{
    return &g_array_index(outputs, struct output_binding, index);
}

/* The bindings, and a way from each message of the DBC to its own. */
struct choices {
    GArray *outputs;
    GHashTable *by_message; /* a GArray of their places in `outputs` */
};

static struct output_binding *binding_of(const struct choices *choices, struct dbc_place place)
{
    const GArray *places = g_hash_table_lookup(choices->by_message, place.message);

    for (guint i = 0; places != NULL && i < places->len; i++) {
        struct output_binding *output =
            binding_at(choices->outputs, g_array_index(places, guint, i));

        if (output->place.signal == place.signal) {
            return output;
        }
    }
    return NULL;
}

static struct output_binding *add_binding(const struct choices *choices, struct dbc_place place)
{
    GArray *places = g_hash_table_lookup(choices->by_message, place.message);
    struct output_binding output = {
        .place = place,
        .name = g_strdup_printf("%s.%s", place.message->name, place.signal->name),
        .rule = &no_rule};

    if (places == NULL) {
        places = g_array_new(FALSE, FALSE, sizeof(guint));
        g_hash_table_insert(choices->by_message, (gpointer)place.message, places);
    }
    g_array_append_val(places, choices->outputs->len);
    g_array_append_val(choices->outputs, output);
    return binding_at(choices->outputs, choices->outputs->len - 1);
}

static bool fail_twice(const struct output_binding *first, struct problem *problem)
{
    return fail(problem, "%s already has a source, from %s; keep one", first->name, first->origin);
}

static bool read_section(const struct output_request *request, const struct map_rule *rule,
                         const struct choices *choices, struct problem *problem)
{
    const struct ini_entry *from = rule->given[MAP_FROM];
    const struct ini_entry *entry = from != NULL ? from : rule->first;
    struct dbc_place place;

    if (!dbc_find_signal(request->dbcs, entry->section, &place, problem) ||
        (binding_of(choices, place) != NULL && !fail_twice(binding_of(choices, place), problem))) {
        return fail_at(problem, request->map->name, entry->line, "in the heading above: %s",
                       problem->text);
    }
    struct output_binding *output = add_binding(choices, place);

    output->rule = rule;
    output->source = g_strdup(from != NULL ? from->value : NULL);
    output->origin = g_strdup_printf("%s:%ld", request->map->name, entry->line);
    return true;
}

/* As with --input, another source replaces the map's whole section. */
static bool read_option(const struct output_request *request, const char *text,
                        const struct choices *choices, struct problem *problem)
{
    struct assignment option;
    struct dbc_place place;

    if (!parse_assignment(text, "--output MESSAGE.SIGNAL=SOURCE", &option, problem)) {
        return false;
    }
    if (strchr(option.key, '.') == NULL && strchr(option.value, '.') != NULL &&
        g_ascii_isalpha(option.value[0])) {
        return fail(problem, "--output %s: the signal comes first; write --output %s=%s", text,
                    option.value, option.key);
    }
    if (!dbc_find_signal(request->dbcs, option.key, &place, problem)) {
        return fail(problem, "--output %s: %s", text, problem->text);
    }
    struct output_binding *output = binding_of(choices, place);

    if (output != NULL && g_str_has_prefix(output->origin, "--output ")) {
        fail_twice(output, problem);
        return fail(problem, "--output %s: %s", text, problem->text);
    }
    output = output != NULL ? output : add_binding(choices, place);
    if (output->source != NULL && !names_match(output->source, option.value)) {
        output->rule = &no_rule;
    }
    g_free(output->source);
    g_free(output->origin);
    output->source = g_strdup(option.value);
    output->origin = g_strdup_printf("--output %s", text);
    return true;
}

static GPtrArray *signals_chosen_in(const struct choices *choices,
                                    const struct dbc_message *message)
{
    const GArray *places = g_hash_table_lookup(choices->by_message, message);
    GPtrArray *chosen = g_ptr_array_new();

    for (guint i = 0; places != NULL && i < places->len; i++) {
        guint place = g_array_index(places, guint, i);

        g_ptr_array_add(chosen, (gpointer)binding_at(choices->outputs, place)->place.signal);
    }
    return chosen;
}

static bool add_message(const struct dbc_set *dbcs, const struct map *map,
                        const struct message_rule *rule, bool is_played, const GPtrArray *chosen,
                        struct message_table *table, struct problem *problem)
{
    const struct dbc_message *message = rule->message;
    struct com_message described = is_played ? describe_played_message(dbcs, rule, SENT_BY_NODE)
                                             : describe_message(dbcs, rule, SENT_BY_NODE, NULL);
    size_t count = table->message_count;

    described.waits_for_cycle =
        is_played && chosen->len == 0 && rule->keys->given[MAP_ON_CHANGE] == NULL;
    if (!check_sendable(message, &described, problem)) {
        return false;
    }
    struct com_message *entry = table_message(table, &described, problem);

    if (entry == NULL) {
        return fail_in(problem, message->file_name, message->line);
    }
    if (table->message_count == count && is_played && chosen->len == 0 &&
        strcmp(entry->name, message->name) == 0) {
        return true; /* files that were joined from parts define it twice */
    }
    if (table->message_count == count) {
        return fail_at(problem, message->file_name, message->line,
                       "%s has the same ID as %s, which the node sends too; keep one",
                       message->name, entry->name);
    }
    if (entry->j1939 && j1939_source(entry->start.id) == J1939_NULL_ADDRESS &&
        !map->turns_j1939_on) {
        tell_user(
            "%s:%ld: notice: %s goes out from the null address FE; a map can give it another: "
            "[%s] j1939_source = 0x00",
            message->file_name, message->line, message->name, message->name);
    }
    if (is_own_output(message)) {
        return bind_own_message(dbcs, rule, chosen, entry, problem);
    }
    entry->cycle_us = entry->cycle_us > 0 ? entry->cycle_us : DEFAULT_CYCLE_US;
    return true;
}

static bool stands_in(const struct output_request *request, const GArray *outputs)
{
    bool does = outputs->len > 0;

    for (size_t i = 0; !does && i < request->dbcs->message_count; i++) {
        struct message_rule rule =
            message_rule_for(request->message_rules, request->dbcs->messages[i]);
        enum sending sending = sending_of(request->senders, &rule);

        does = !is_own_output(rule.message) &&
               (sending == SENDING_AS_ECU || sending == SENDING_LACKS_CYCLE);
    }
    return does;
}

/* Counts the node's own messages that the files declare, whether or not they are sent. */
static bool add_messages(const struct output_request *request, const struct dbc_set *dbcs,
                         const struct choices *choices, struct message_table *table,
                         size_t *own_count, struct problem *problem)
{
    bool wants_builtin =
        request->map->keeps_builtin_frames || !stands_in(request, choices->outputs);

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];
        g_autoptr(GPtrArray) chosen = signals_chosen_in(choices, message);
        struct message_rule rule = message_rule_for(request->message_rules, message);
        enum sending sending = sending_of(request->senders, &rule);
        bool is_own = is_own_output(message);

        if (is_own && ++*own_count > OWN_MESSAGES_MAX) {
            return fail_at(problem, message->file_name, message->line,
                           "%s is over the limit of %d messages that " OWN_NODE " sends",
                           message->name, OWN_MESSAGES_MAX);
        }
        if (sending == SENDING_FORBIDDEN && chosen->len > 0) {
            return fail_at(problem, request->map->name, rule.keys->given[MAP_SEND]->line,
                           "%s is not to be sent, but %s in it is bound; keep one of the two",
                           message->name, ((const struct dbc_signal *)chosen->pdata[0])->name);
        }
        bool is_usual = is_own && (wants_builtin || !is_builtin_frame(message));
        bool is_sent = sending == SENDING_AS_ECU ||
                       ((chosen->len > 0 || is_usual) && sending != SENDING_FORBIDDEN &&
                        sending != SENDING_AS_PEER);

        if (is_sent && !add_message(dbcs, request->map, &rule, sending == SENDING_AS_ECU && !is_own,
                                    chosen, table, problem)) {
            return false;
        }
    }
    return true;
}

bool outputs_choose(const struct output_request *request, GArray *outputs,
                    struct message_table *table, struct problem *problem)
{
    g_autoptr(GHashTable) by_message =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    const struct choices choices = {outputs, by_message};
    size_t own_count = 0;
    bool done = true;

    for (const GList *at = request->map->outputs.rules.head; done && at != NULL; at = at->next) {
        done = read_section(request, at->data, &choices, problem);
    }
    for (size_t i = 0; done && i < request->options.count; i++) {
        done = read_option(request, request->options.items[i], &choices, problem);
    }
    for (guint i = 0; done && i < outputs->len; i++) {
        const struct output_binding *output = binding_at(outputs, i);

        done = output->source != NULL ||
               fail_at(problem, output->origin, 0, "[%s] needs a source, like from = FanLevel",
                       output->name);
    }
    return done && add_messages(request, request->dbcs, &choices, table, &own_count, problem) &&
           (own_count > 0 ||
            add_messages(request, request->builtin, &choices, table, &own_count, problem));
}

bool outputs_bind(const struct output_request *request, const GArray *outputs,
                  struct node_setup *node, struct problem *problem)
{
    for (guint i = 0; i < outputs->len; i++) {
        const struct output_binding *output = binding_at(outputs, i);
        struct com_message *entry =
            table_entry_for(&node->table, SENT_BY_NODE, output->place.message);

        /* With none, the message is a peer's, and has no outputs to show. */
        if (entry != NULL &&
            !bind_output_signal(output, request->map->name, node, entry, problem)) {
            return false;
        }
    }
    return true;
}
