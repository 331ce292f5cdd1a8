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
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"
#include "setup/profile/rows.h"

#define RESTBUS_CYCLE_US (100 * US_PER_MS)

struct binder {
    struct bindings *bindings;
    struct node_setup *node;
    struct map map;
    struct assignment options[INPUTS_MAX]; /* each input's --input; empty for none */
    struct dbc_place chosen[INPUTS_MAX];
};

static bool load_map(const char *name, struct binder *binder, struct problem *problem)
{
    g_autofree char *text = load_builtin_or_file("maps", "map", name, INI_FILE_BYTES_MAX, problem);

    return text != NULL && map_parse(name, text, &binder->node->profile, &binder->map, problem);
}

/* The file that a map names lies beside it, or is built in. */
static bool load_dbc_of_map(const struct map *map, struct dbc_set *dbcs, struct problem *problem)
{
    const char *name = map->dbc->value;
    const char *slash = strrchr(map->name, '/');
    int folder_length = slash != NULL && name[0] != '/' ? (int)(slash + 1 - map->name) : 0;
    g_autofree char *path = g_strdup_printf("%.*s%s", folder_length, map->name, name);

    if (access(path, F_OK) == 0) {
        return dbc_set_load(dbcs, (struct text_list){(const char *[]){path}, 1}, problem);
    }
    const struct embedded *builtin = embedded_find("dbc", name);

    if (builtin != NULL) {
        return dbc_set_parse(dbcs, builtin->file_name, builtin->text, problem);
    }
    return fail_at(problem, map->name, map->dbc->line,
                   "this map is for the DBC file %s; give its path with --dbc", name);
}

static bool load_dbcs(struct binder *binder, struct text_list files, struct problem *problem)
{
    struct dbc_set *dbcs = &binder->bindings->dbcs;

    if (files.count > 0) {
        return dbc_set_load(dbcs, files, problem);
    }
    return binder->map.dbc != NULL ? load_dbc_of_map(&binder->map, dbcs, problem)
                                   : load_own_dbc(dbcs, problem);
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
    struct map_rule *rule = &binder->map.rules[input];
    const struct ini_entry *from = rule->given[MAP_FROM];
    const struct assignment *option = &binder->options[input];

    if (option->key[0] == '\0') {
        return from == NULL || read_source(binder, input, from->value, problem) ||
               fail_in(problem, binder->map.name, from->line);
    }
    if (!read_source(binder, input, option->value, problem)) {
        return fail(problem, "--input %s=%s: %s", option->key, option->value, problem->text);
    }
    bool same_signal = from == NULL || names_match(from->value, option->value);

    if (!same_signal || binder->chosen[input].signal == NULL) {
        *rule = (struct map_rule){0};
    }
    return true;
}

static bool bind_input(struct binder *binder, enum input input, struct problem *problem)
{
    struct bindings *bindings = binder->bindings;
    const struct input_info *info = &binder->node->profile.inputs[input];
    struct feed *feed = &binder->node->feeds[input];
    struct signal_source source = {
        input,           info, binder->chosen[input], &bindings->dbcs, &binder->map.rules[input],
        binder->map.name};

    if (feed->source == SOURCE_NONE && source.place.signal == NULL &&
        !find_own_input(&bindings->dbcs, info->name, &source.place, problem)) {
        return false;
    }
    if (source.place.signal == NULL) {
        const struct ini_entry *stray = first_signal_key(source.rule);

        return stray == NULL || fail_at(problem, binder->map.name, stray->line,
                                        "%s needs a signal: write from = MESSAGE.SIGNAL in [%s]",
                                        stray->key, stray->section);
    }
    snprintf(bindings->input_names[input], sizeof bindings->input_names[input], "%s.%s",
             source.place.message->name, source.place.signal->name);
    return bind_signal(&source, binder->node, problem);
}

static bool bind_outputs(struct binder *binder, struct problem *problem)
{
    const struct dbc_set *dbcs = &binder->bindings->dbcs;

    for (size_t i = 0; i < dbcs->file_count; i++) {
        if (declares_own_node(&dbcs->files[i]) &&
            !check_own_inputs(&dbcs->files[i], &binder->node->profile, binder->chosen, problem)) {
            return false;
        }
    }
    if (!bind_own_outputs(dbcs, &binder->node->table, problem)) {
        return false;
    }
    if (binder->node->table.message_count > 0) {
        return true;
    }
    struct dbc_set own = {0};
    bool bound =
        load_own_dbc(&own, problem) && bind_own_outputs(&own, &binder->node->table, problem);

    dbc_set_free(&own);
    return bound;
}

static bool bind_all(struct binder *binder, const struct binding_request *request,
                     struct problem *problem)
{
    bool bound = (request->map == NULL || load_map(request->map, binder, problem)) &&
                 load_dbcs(binder, request->dbc_files, problem);

    for (size_t i = 0; bound && i < request->inputs.count; i++) {
        bound = note_option(binder, request->inputs.items[i], problem);
    }
    for (enum input input = 0; bound && input < binder->node->profile.input_count; input++) {
        bound = choose_source(binder, input, problem);
    }
    bound = bound && bind_outputs(binder, problem);
    for (enum input input = 0; bound && input < binder->node->profile.input_count; input++) {
        bound = bind_input(binder, input, problem);
    }
    if (bound && !request->may_lack_coolant &&
        binder->node->feeds[INPUT_COOLANT_TEMP].source == SOURCE_NONE) {
        return fail(problem, "nothing feeds CoolantTemp; add --input CoolantTemp=MESSAGE.SIGNAL or "
                             "--map (\"fanecu check --dbc FILE\" lists the likely signals)");
    }
    return bound;
}

bool bindings_load(const struct binding_request *request, struct bindings *bindings,
                   struct node_setup *node, struct problem *problem)
{
    struct binder binder = {.bindings = bindings, .node = node};

    memset(bindings, 0, sizeof *bindings);
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        node->feeds[input] = (struct feed){.timeout_us = NEVER_US};
    }
    bool bound = bind_all(&binder, request, problem);

    bindings->map_turns_diag_off = binder.map.turns_diag_off;
    map_free(&binder.map);
    return bound;
}

void bindings_free(struct bindings *bindings, struct node_setup *node)
{
    dbc_set_free(&bindings->dbcs);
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
        message->cycle_us = message->cycle_us > 0 ? message->cycle_us : RESTBUS_CYCLE_US;
        /* A map's short timeout says that the real sender is quicker than its DBC. */
        message->cycle_us = message->cycle_us < timeout_us ? message->cycle_us : timeout_us / 2 + 1;
    }
}

static const struct dbc_message *other_use_of(const struct dbc_set *dbcs, uint32_t id,
                                              bool extended)
{
    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        if (message->id == id && message->extended == extended && !is_own_output(message)) {
            return message;
        }
    }
    return NULL;
}

bool bindings_check_sent_ids(const struct bindings *bindings, const struct node_setup *setup,
                             struct problem *problem)
{
    const struct dbc_message *other;

    for (size_t i = 0; i < setup->table.message_count; i++) {
        const struct com_message *message = &setup->table.messages[i];
        const struct frame *ours = &message->start;

        other = other_use_of(&bindings->dbcs, ours->id, ours->extended);
        if (other != NULL && message->transmitter == SENT_BY_NODE) {
            return fail_at(problem, other->file_name, other->line,
                           "%s has ID %03X, on which the node would send %s. To move ours: "
                           "\"fanecu show fanecu.dbc > ours.dbc\", change each %u in it to a free "
                           "ID, delete the input messages that nothing will send, and add --dbc "
                           "ours.dbc. Or use --listen-only",
                           other->name, (unsigned)ours->id, message->name, (unsigned)ours->id);
        }
    }
    for (size_t i = 0; setup->diag.enabled && i < ADDRESSING_COUNT; i++) {
        bool extended = i == ADDRESSING_29_BIT;

        other = other_use_of(&bindings->dbcs, setup->diag.ids[i].reply, extended);
        if (other != NULL) {
            return fail_at(problem, other->file_name, other->line,
                           "%s has ID %03X, on which the node would send diagnostic replies. Add "
                           "--no-diag, or move ours with --set diag.reply_id%s=ID",
                           other->name, (unsigned)other->id, extended ? "_29" : "");
        }
    }
    return true;
}
