/* Reads a DBC file, then uses it as decode, check and a binding would. */
#include <stdlib.h>
#include <string.h>

#include "formats/dbc/catalog.h"
#include "fuzz.h"
#include "setup/map/guess.h"
#include "setup/map/input_signal.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"
#include "setup/profile/rows.h"

static struct node_setup node;

static void use_signal(const struct dbc_set *set, struct dbc_place place, const struct frame *frame)
{
    static const struct map_rule no_rule;
    enum input input = (enum input)((size_t)place.signal->line % builtin_input_count);
    struct signal_source source = {input, &builtin_inputs[input], place, set, &no_rule, NULL};
    struct problem problem;
    struct sample sample;

    if (dbc_frame_holds(place.signal, frame)) {
        dbc_describe(place.signal, signal_decode(&place.signal->layout, frame->data));
    }
    if (dbc_check_signal(place.message, place.signal, &problem) &&
        bind_signal(&source, &node, &problem)) {
        com_signal_read(input_row(&node.table, input).signal, frame, &sample);
    }
    table_free(&node.table);
}

static void use_messages(const struct dbc_set *set)
{
    struct dbc_catalog catalog = dbc_catalog_of(set);

    for (size_t i = 0; i < set->message_count; i++) {
        const struct dbc_message *message = set->messages[i];
        struct frame frame = {
            .id = message->id, .extended = message->extended, .length = FRAME_FD_BYTES};

        if (dbc_catalog_find(&catalog, &frame) == NULL) {
            abort();
        }
        memset(frame.data, (int)i, sizeof frame.data);
        for (size_t j = 0; j < message->signal_count; j++) {
            use_signal(set, (struct dbc_place){message, &message->signals[j]}, &frame);
        }
    }
    dbc_catalog_free(&catalog);
}

static void bind_by_name(const struct dbc_set *set)
{
    struct dbc_place places[INPUTS_MAX] = {0};
    struct problem problem;

    node.profile = (struct profile){0};
    rows_start(&node.profile);
    bind_own_outputs(set, &node.table, &problem);
    table_free(&node.table);
    check_own_inputs(&set->files[0], &node.profile, places, &problem);
    find_own_input(set, "CoolantTemp", places, &problem);
    dbc_find_signal(set, "Coolant.CoolantTemp", places, &problem);
    guess_signals(set, INPUT_COOLANT_TEMP);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct dbc_set set = {0};
    struct problem problem;

    if (text != NULL && dbc_set_parse(&set, "fuzz.dbc", text, &problem)) {
        use_messages(&set);
        bind_by_name(&set);
    }
    dbc_set_free(&set);
    free(text);
    return 0;
}
