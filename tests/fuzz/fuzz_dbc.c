/* Reads a DBC file, then uses it as decode, check and a binding would. */
#include <stdlib.h>
#include <string.h>

#include "formats/dbc/catalog.h"
#include "fuzz.h"
#include "fuzz_binding.h"
#include "setup/map/guess.h"
#include "setup/map/input_signal.h"

static void use_signal(struct dbc_place place, const struct frame *frame)
{
    static const struct map_rule no_rule;
    const struct input_info *info =
        &builtin_inputs[(size_t)place.signal->line % builtin_input_count];
    struct signal_binding binding = {place,
                                     &no_rule,
                                     NULL,
                                     info->name,
                                     info->quantity,
                                     info->quantity == QUANTITY_STATE,
                                     place.message->j1939};
    struct com_message message = {0};
    struct problem problem;
    struct sample sample;

    if (dbc_frame_holds(place.signal, frame)) {
        dbc_describe(place.signal, signal_read_bits(&place.signal->layout, frame->data));
    }
    if (bind_input_signal(&binding, info, 0, &message, &problem)) {
        com_signal_read(message.signals, frame, &sample);
    }
    g_free(message.signals);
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
            use_signal((struct dbc_place){message, &message->signals[j]}, &frame);
        }
    }
    dbc_catalog_free(&catalog);
}

/* By name, and with its last signal as an output. */
static void bind_file(const struct dbc_set *set, const char *text)
{
    const struct dbc_message *last =
        set->message_count > 0 ? set->messages[set->message_count - 1] : NULL;
    g_autofree char *output = last != NULL && last->signal_count > 0
                                  ? g_strdup_printf("%s.%s=CoolantTemp", last->name,
                                                    last->signals[last->signal_count - 1].name)
                                  : NULL;
    int descriptor;
    g_autofree char *path = path_of_text(text, &descriptor);
    struct binding_request binding = {.dbc_files = {(const char *[]){path}, 1}};

    run_binding(binding);
    binding.inputs = (struct text_list){(const char *[]){"CoolantTemp=90"}, 1};
    binding.outputs = (struct text_list){(const char *[]){output}, output != NULL};
    run_binding(binding);
    close(descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    struct dbc_set set = {0};
    struct problem problem;

    if (text != NULL && dbc_set_parse(&set, "fuzz.dbc", text, &problem)) {
        use_messages(&set);
        bind_file(&set, text);
        guess_signals(&set, INPUT_COOLANT_TEMP);
    }
    dbc_set_free(&set);
    free(text);
    return 0;
}
