#include "setup/map/bindings.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/assignment.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/names.h"
#include "base/units.h"
#include "setup/map/input_signal.h"
#include "setup/map/outputs.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"
#include "setup/map/table_columns.h"
#include "setup/map/whole_messages.h"
#include "setup/profile/own_messages.h"
#include "setup/profile/rows.h"

/* For an input with no timeout. */
#define SOURCE_HOLD_US (3 * US_PER_S)

struct binder {
    const struct vehicle *vehicle;
    struct bindings *bindings;
    struct node_setup *node;
    struct map *map;
    struct table_column *columns;          /* NULL unless the inputs come from a table */
    struct assignment options[INPUTS_MAX]; /* each input's --input; empty for none */
    struct dbc_place chosen[INPUTS_MAX];
};

static bool load_map(const char *name, struct binder *binder, struct problem *problem)
{
    g_autofree char *text = load_builtin_or_file("maps", "map", name, INI_FILE_BYTES_MAX, problem);

    return text != NULL && map_parse(name, text, &binder->node->profile, binder->map, problem);
}

/* The file that a map names lies beside it, or is built in. One with a whole path may have been
 * moved along with the map. */
static bool load_dbc_of_map(const struct map *map, const struct ini_entry *entry,
                            struct dbc_set *dbcs, struct problem *problem)
{
    bool has_moved = entry->value[0] == '/' && access(entry->value, F_OK) != 0;
    const char *name = has_moved ? strrchr(entry->value, '/') + 1 : entry->value;
    const char *slash = strrchr(map->name, '/');
    int folder_length = slash != NULL && name[0] != '/' ? (int)(slash + 1 - map->name) : 0;
    g_autofree char *path = g_strdup_printf("%.*s%s", folder_length, map->name, name);

    if (access(path, F_OK) == 0) {
        return dbc_set_load(dbcs, (struct text_list){(const char *[]){path}, 1}, problem);
    }
    const struct embedded *builtin = embedded_find("dbc", entry->value);

    if (builtin != NULL) {
        return dbc_set_load_builtin(dbcs, builtin->file_name, problem);
    }
    return fail_at(problem, map->name, entry->line,
                   "this map is for the DBC file %s; give its path with --dbc", entry->value);
}

static bool load_dbcs(struct binder *binder, struct text_list files, struct problem *problem)
{
    struct dbc_set *dbcs = &binder->bindings->dbcs;

    if (files.count > 0) {
        return dbc_set_load(dbcs, files, problem);
    }
    for (const GSList *each = binder->map->dbc_entries; each != NULL; each = each->next) {
        if (!load_dbc_of_map(binder->map, each->data, dbcs, problem)) {
            return false;
        }
    }
    return binder->map->dbc_entries != NULL || load_own_dbc(dbcs, problem);
}

static bool note_option(struct binder *binder, const char *text, struct problem *problem)
{
    struct assignment option;
    enum input input;

    if (!parse_assignment(text, "--input INPUT=MESSAGE.SIGNAL or INPUT=NUMBER", &option, problem)) {
        return false;
    }
    if (!find_input(&binder->node->profile, option.key, &input, problem)) {
        return fail(problem, "--input %s: %s", text, problem->text);
    }
    if (binder->options[input].key[0] != '\0') {
        return fail(problem, "--input %s: %s is given twice; keep one", text, option.key);
    }
    binder->options[input] = option;
    return true;
}

/* Message names may start with a digit, so "2017_5.Speed" is no number. */
static bool looks_like_number(const char *text)
{
    const char *dot = strchr(text, '.');

    if (text[0] == '\0' || strchr("+-.0123456789", text[0]) == NULL) {
        return false;
    }
    return dot == NULL ||
           (strspn(text, "+-0123456789") == (size_t)(dot - text) && !g_ascii_isalpha(dot[1]));
}

/* Settles a constant or "traffic" at once; of a signal, it only finds the place. */
static bool read_source(struct binder *binder, enum input input, const char *text,
                        struct problem *problem)
{
    const struct input_info *info = &binder->node->profile.inputs[input];
    struct feed *feed = &binder->node->feeds[input];
    char *label = binder->bindings->input_names[input];
    size_t label_bytes = sizeof binder->bindings->input_names[input];

    if (names_match(text, "traffic")) {
        feed->source = SOURCE_TRAFFIC;
        snprintf(label, label_bytes, "traffic");
        return input == INPUT_IGNITION || fail(problem, "only Ignition can follow the traffic");
    }
    if (!looks_like_number(text) && binder->columns != NULL) {
        column_choose(&binder->columns[input], info, text);
        return true;
    }
    if (!looks_like_number(text)) {
        return dbc_find_signal(&binder->bindings->dbcs, text, &binder->chosen[input], problem);
    }
    feed->source = SOURCE_CONSTANT;
    if (!parse_input_value(text, info, &feed->constant, problem)) {
        return false;
    }
    const char *unit = unit_symbol(info->quantity);

    snprintf(label, label_bytes, "constant %g%s%s", feed->constant, *unit ? " " : "", unit);
    return true;
}

static const struct ini_entry *first_signal_key(const struct map_rule *rule)
{
    for (size_t key = MAP_FROM + 1; key < MAP_KEY_COUNT; key++) {
        if (rule->given[key] != NULL) {
            return rule->given[key];
        }
    }
    return NULL;
}

/* --input replaces a whole section of the map, which describes another signal. A section with no
 * "from" describes whichever signal is bound. */
static bool choose_source(struct binder *binder, enum input input, struct problem *problem)
{
    struct map_rule *rule = &binder->map->rules[input];
    const struct ini_entry *from = rule->given[MAP_FROM];
    const struct assignment *option = &binder->options[input];

    if (option->key[0] == '\0') {
        return from == NULL || read_source(binder, input, from->value, problem) ||
               fail_in(problem, binder->map->name, from->line);
    }
    if (!read_source(binder, input, option->value, problem)) {
        fail(problem, "--input %s=%s: %s", option->key, option->value, problem->text);
        problem->kind = PROBLEM_BINDING;
        return false;
    }
    bool same_signal = from == NULL || names_match(from->value, option->value);

    if (!same_signal || binder->chosen[input].signal == NULL) {
        *rule = (struct map_rule){0};
    }
    return true;
}

static bool bind_signal(struct binder *binder, enum input input, struct dbc_place place,
                        struct problem *problem)
{
    struct bindings *bindings = binder->bindings;
    const struct input_info *info = &binder->node->profile.inputs[input];
    const struct map_rule *keys = &binder->map->rules[input];
    struct message_rule rule = message_rule_for(bindings->message_rules, place.message);
    struct com_message described = describe_message(&bindings->dbcs, &rule, SENT_BY_RESTBUS, keys);
    struct com_message *message = table_message(&binder->node->table, &described, problem);
    struct signal_binding binding = {
        place,          keys,           binder->map->name,
        info->name,     info->quantity, info->quantity == QUANTITY_STATE,
        described.j1939};

    if (message == NULL || !check_j1939_keys(place.message, binder->map->name, keys, problem)) {
        return false;
    }
    if (binder->chosen[input].signal == NULL && message->signal_count == 0 &&
        !is_protected(message->protection)) {
        notice_unchecked_protection(place.message);
    }
    snprintf(bindings->input_names[input], sizeof bindings->input_names[input], "%s.%s",
             place.message->name, place.signal->name);
    bindings->input_places[input] = place;
    binder->node->feeds[input] =
        (struct feed){SOURCE_SIGNAL, .timeout_us = input_timeout_us(keys, described.cycle_us)};
    size_t row = message->signal_count;
    bool bound = bind_input_signal(&binding, info, (uint8_t)input, message, problem);

    for (; row < message->signal_count; row++) {
        message->signals[row].merges_sources =
            (keys->given[MAP_J1939_SOURCE] != NULL ? keys : rule.keys)->j1939_source ==
            MAP_ANY_ADDRESS;
    }
    return bound;
}

static bool bind_column(struct binder *binder, enum input input, struct problem *problem)
{
    struct table_column *column = &binder->columns[input];
    struct com_message described = column_message(input);
    struct com_message *message = table_message(&binder->node->table, &described, problem);
    struct com_signal signal = column_signal(input);

    if (message == NULL) {
        return false;
    }
    if (column->input == NULL) {
        column_choose(column, &binder->node->profile.inputs[input], "");
    }
    column->is_needed |= input == INPUT_COOLANT_TEMP;
    g_snprintf(binder->bindings->input_names[input], sizeof binder->bindings->input_names[input],
               "column %s", column->name);
    binder->node->feeds[input].source = SOURCE_SIGNAL;
    message_add_signal(message, &signal);
    return true;
}

static bool bind_input(struct binder *binder, enum input input, struct problem *problem)
{
    const struct ini_entry *stray = first_signal_key(&binder->map->rules[input]);
    struct dbc_place place = binder->chosen[input];

    if (binder->columns != NULL && binder->node->feeds[input].source == SOURCE_NONE) {
        return stray == NULL ? bind_column(binder, input, problem)
                             : fail_at(problem, binder->map->name, stray->line,
                                       "%s is for a signal of a DBC file, and the log is a table; "
                                       "keep only \"from = HEADING\"",
                                       stray->key);
    }
    if (binder->node->feeds[input].source == SOURCE_NONE && place.signal == NULL &&
        !find_own_input(&binder->bindings->dbcs, binder->node->profile.inputs[input].name, &place,
                        problem)) {
        return false;
    }
    if (binder->node->feeds[input].source == SOURCE_NONE && place.signal == NULL &&
        !declare_own_message(binder->vehicle, binder->node, input, &binder->bindings->dbcs, &place,
                             problem)) {
        return false;
    }
    if (place.signal != NULL) {
        return bind_signal(binder, input, place, problem);
    }
    return stray == NULL || fail_at(problem, binder->map->name, stray->line,
                                    "%s needs a signal: write from = MESSAGE.SIGNAL in [%s]",
                                    stray->key, stray->section);
}

static bool check_own_files(struct binder *binder, struct problem *problem)
{
    const struct dbc_set *dbcs = &binder->bindings->dbcs;

    for (size_t i = 0; i < dbcs->file_count; i++) {
        if (declares_own_node(&dbcs->files[i]) &&
            !check_own_inputs(&dbcs->files[i], &binder->node->profile, binder->chosen,
                              binder->bindings->message_rules, problem)) {
            return false;
        }
    }
    return true;
}

static bool read_message_section(struct bindings *bindings, const struct map_rule *keys,
                                 struct problem *problem)
{
    const struct ini_entry *first = keys->first;
    const struct dbc_message *message;
    struct message_rule rule;
    struct problem ignored;

    if (!dbc_find_message(&bindings->dbcs, first->section, &message, problem) &&
        !(dbc_find_message(&bindings->builtin, first->section, &message, &ignored) &&
          is_builtin_frame(message))) {
        return fail_at(problem, bindings->map.name, first->line, "in the heading above: %s",
                       problem->text);
    }
    rule = message_rule_for(bindings->message_rules, message);
    if (rule.keys->first != NULL) {
        return fail_at(problem, bindings->map.name, first->line,
                       "%s already has a section, at line %ld; join the two", message->name,
                       rule.keys->first->line);
    }
    if (!message_rule_read(message, &bindings->map, keys, &rule, problem)) {
        return false;
    }
    g_array_append_val(bindings->message_rules, rule);
    return true;
}

static bool bind_all(struct binder *binder, const struct binding_request *request,
                     struct problem *problem)
{
    struct bindings *bindings = binder->bindings;
    struct node_setup *node = binder->node;
    struct output_request outputs = {&bindings->dbcs,  &bindings->builtin,
                                     binder->map,      bindings->message_rules,
                                     request->outputs, &bindings->senders};
    bool bound = (request->map == NULL || load_map(request->map, binder, problem)) &&
                 load_dbcs(binder, request->dbc_files, problem) &&
                 load_own_dbc(&bindings->builtin, problem) &&
                 senders_choose(&bindings->senders, &bindings->dbcs, binder->map, request->nodes,
                                request->nodes_are_peers, problem);

    for (const GList *at = binder->map->messages.rules.head; bound && at != NULL; at = at->next) {
        bound = read_message_section(bindings, at->data, problem);
    }
    for (size_t i = 0; bound && i < request->inputs.count; i++) {
        bound = note_option(binder, request->inputs.items[i], problem);
    }
    for (enum input input = 0; bound && input < node->profile.input_count; input++) {
        bound = choose_source(binder, input, problem);
    }
    bound = bound && check_own_files(binder, problem) &&
            outputs_choose(&outputs, bindings->outputs, &node->table, problem);
    for (enum input input = 0; bound && input < node->profile.input_count; input++) {
        bound = bind_input(binder, input, problem);
    }
    bound = bound && add_peer_messages(bindings, node, problem);
    if (bound && node->feeds[INPUT_COOLANT_TEMP].source == SOURCE_NONE) {
        return request->may_lack_coolant ||
               fail(problem, "nothing feeds CoolantTemp; add --input CoolantTemp=MESSAGE.SIGNAL or "
                             "--map (\"fanecu check --dbc FILE\" lists the likely signals)");
    }
    return bound && check_own_inputs_fed(binder->vehicle, node, problem) &&
           outputs_bind(&outputs, bindings->outputs, node, problem);
}

bool bindings_load(const struct binding_request *request, const struct vehicle *vehicle,
                   struct bindings *bindings, struct node_setup *node, struct problem *problem)
{
    struct binder binder = {.vehicle = vehicle,
                            .bindings = bindings,
                            .node = node,
                            .map = &bindings->map,
                            .columns = request->from_table ? bindings->columns : NULL};

    memset(bindings, 0, sizeof *bindings);
    bindings->outputs = output_bindings_new();
    bindings->message_rules = g_array_new(FALSE, FALSE, sizeof(struct message_rule));
    node->table.slot_count = SLOT_FIRST_FREE;
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        node->feeds[input] = (struct feed){.timeout_us = NEVER_US};
    }
    bool bound =
        bind_all(&binder, request, problem) && finish_messages(bindings, request, node, problem);
    const struct ini_entry *compare = bindings->map.settings[MAP_COMPARE];

    bindings->compare = compare != NULL ? compare->value : NULL;
    return bound;
}

void bindings_free(struct bindings *bindings, struct node_setup *node)
{
    g_clear_pointer(&bindings->outputs, g_array_unref);
    g_clear_pointer(&bindings->message_rules, g_array_unref);
    senders_free(&bindings->senders);
    map_free(&bindings->map);
    dbc_set_free(&bindings->dbcs);
    dbc_set_free(&bindings->builtin);
    table_free(&node->table);
}

void fit_restbus_cycles(struct node_setup *node)
{
    for (size_t i = 0; i < node->table.message_count; i++) {
        struct com_message *message = &node->table.messages[i];
        int64_t timeout_us = NEVER_US;

        for (size_t row = 0; row < message->signal_count; row++) {
            if (message->signals[row].slot < SLOT_FIRST_OUTPUT) {
                timeout_us = MIN(timeout_us, node->feeds[message->signals[row].slot].timeout_us);
            }
        }
        if (message->transmitter == SENT_BY_NODE) {
            continue;
        }
        /* The next source must take over before the input is lost. */
        message->source_hold_us = timeout_us != NEVER_US ? timeout_us / 2 + 1 : SOURCE_HOLD_US;
        message->cycle_us = message->cycle_us > 0 ? message->cycle_us : DEFAULT_CYCLE_US;
        /* A map's short timeout says that the real sender is quicker than its DBC. */
        message->cycle_us = message->cycle_us < timeout_us ? message->cycle_us : timeout_us / 2 + 1;
    }
}
