#include "setup/profile/own_messages.h"

#include "base/units.h"

#define DBC_EXTENDED_BIT 0x80000000U

/* NULL if the ID is free. */
static const char *user_of(const struct dbc_set *dbcs, const struct message_table *table,
                           const struct frame *frame)
{
    for (size_t i = 0; i < dbcs->message_count; i++) {
        if (dbcs->messages[i]->id == frame->id && dbcs->messages[i]->extended == frame->extended) {
            return dbcs->messages[i]->name;
        }
    }
    for (size_t i = 0; i < table->message_count; i++) {
        if (id_filter_matches(&table->messages[i].filter, frame)) {
            return table->messages[i].name;
        }
    }
    return NULL;
}

/* Its definition starts on the line that the input has in the profile, for messages to name. */
static char *dbc_text(const struct input_info *info, long line, unsigned dbc_id)
{
    g_autofree char *blank_lines = g_strnfill((size_t)line - 1, '\n');
    g_autofree char *signal = info->quantity == QUANTITY_STATE
                                  ? g_strdup("0|8@1+ (1,0)")
                                  : g_strdup_printf("7|32@0- (%g,0)", 1.0 / OWN_INPUT_STEPS);

    return g_strdup_printf("%sBO_ %u %sInput: %d Vehicle\n"
                           " SG_ %s : %s [0|0] \"%s\" Vector__XXX\n"
                           "BA_ \"GenMsgCycleTime\" BO_ %u 100;\n",
                           blank_lines, dbc_id, info->name,
                           info->quantity == QUANTITY_STATE ? 1 : 4, info->name, signal,
                           unit_symbol(info->quantity), dbc_id);
}

bool declare_own_message(const struct vehicle *vehicle, const struct node_setup *node,
                         enum input input, struct dbc_set *dbcs, struct dbc_place *place,
                         struct problem *problem)
{
    const struct own_input *own = &vehicle->own_inputs[input];
    const struct input_info *info = &node->profile.inputs[input];
    struct frame frame = {.id = own->id, .extended = own->id > FRAME_STANDARD_ID_MAX};

    if (!own->has_id) {
        return true;
    }
    const char *user = user_of(dbcs, &node->table, &frame);

    if (user != NULL) {
        return fail_at(problem, vehicle->file_name, own->line,
                       "the ID %03X is that of %s; give %s another, or feed it with --input",
                       own->id, user, info->name);
    }
    g_autofree char *text =
        dbc_text(info, own->line, own->id | (frame.extended ? DBC_EXTENDED_BIT : 0));

    if (!dbc_set_parse(dbcs, vehicle->file_name, text, problem)) {
        return false;
    }
    place->message = dbcs->messages[dbcs->message_count - 1];
    place->signal = &place->message->signals[0];
    return true;
}

bool check_own_inputs_fed(const struct vehicle *vehicle, const struct node_setup *node,
                          struct problem *problem)
{
    for (size_t input = builtin_input_count; input < node->profile.input_count; input++) {
        const char *name = node->profile.inputs[input].name;

        if (node->feeds[input].source == SOURCE_NONE) {
            return fail_at(problem, vehicle->file_name, vehicle->own_inputs[input].line,
                           "nothing feeds %s; add \", id 6F0\" here for a message of its own, or "
                           "bind it with --input %s=MESSAGE.SIGNAL or a map",
                           name, name);
        }
    }
    return true;
}
