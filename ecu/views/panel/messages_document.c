#include "views/panel/documents.h"

#include <math.h>

#include "base/escape.h"
#include "setup/map/any_signal.h"

static double nearest_value(const struct signal_layout *layout, double value)
{
    double number = signal_nearest_number(layout, (value - layout->offset) / layout->factor);

    return without_float_noise(number * layout->factor + layout->offset);
}

/* The DBC's range as far as the bits reach. A float without one has no ends. */
static struct dbc_range range_of(const struct dbc_signal *signal)
{
    struct dbc_range range = signal->range;

    if (range.low >= range.high) {
        range = (struct dbc_range){-INFINITY, INFINITY};
    }
    if (signal->layout.type == SIGNAL_FLOAT) {
        return range;
    }
    return (struct dbc_range){nearest_value(&signal->layout, range.low),
                              nearest_value(&signal->layout, range.high)};
}

static json_t *signal_json(const struct dbc_signal *signal)
{
    struct dbc_range range = range_of(signal);
    double step = signal->layout.type == SIGNAL_FLOAT ? NAN : fabs(signal->layout.factor);
    json_t *states = json_array();

    for (size_t i = 0; i < signal->value_count; i++) {
        json_array_append_new(states, json_text(signal->values[i].description));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "name", json_text(signal->name), "unit",
                     json_text(signal->unit), "min", json_real_or_null(range.low), "max",
                     json_real_or_null(range.high), "step", json_real_or_null(step), "states",
                     states);
}

static bool has_bits_of(const struct signal_layout *one, const struct signal_layout *other)
{
    return one->length_bits == other->length_bits && one->start_bit == other->start_bit;
}

static json_t *signals_json(const struct dbc_message *message, const struct protection *protection)
{
    json_t *list = json_array();

    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (signal->flaw.text == NULL && !has_bits_of(&signal->layout, &protection->counter) &&
            !has_bits_of(&signal->layout, &protection->checksum)) {
            json_array_append_new(list, signal_json(signal));
        }
    }
    return list;
}

json_t *view_messages(const struct setup *setup)
{
    const struct message_table *table = &setup->node.table;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    json_t *list = json_array();

    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *entry = &table->messages[i];
        const struct dbc_message *message = NULL;
        struct problem ignored;

        if (!bindings_find_message(&setup->bindings, &setup->node, entry->name, &message,
                                   &ignored) ||
            !g_hash_table_add(listed, (void *)message)) {
            continue;
        }
        json_t *signals = signals_json(message, entry->protection);

        if (json_array_size(signals) > 0) {
            json_array_append_new(
                list, json_pack("{s:o, s:O}", "name", json_text(entry->name), "signals", signals));
        }
        json_decref(signals);
    }
    return json_pack("{s:o}", "messages", list);
}
