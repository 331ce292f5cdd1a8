#include "scenario/being_sent.h"

#include <inttypes.h>
#include <math.h>

#include "base/names.h"
#include "base/units.h"
#include "setup/map/message_rules.h"
#include "setup/map/page_bits.h"
#include "setup/map/table_builder.h"

struct sent_message {
    struct com_message message;
    bool is_added;
    GPtrArray *values;
};

struct sent_value {
    char *name;
    struct sent_message *carrier;
    struct com_signal row;
    struct dbc_place place;
    uint64_t raw; /* of a signal that is set */
    bool is_input;
    bool is_set;
};

static void free_message(void *message)
{
    g_ptr_array_unref(((struct sent_message *)message)->values);
    g_free(message);
}

static struct sent_message *carrier_for(struct being_sent *sent, const struct com_message *message,
                                        bool is_added)
{
    const struct id_filter *filter = &message->filter;
    g_autofree char *key = g_strdup_printf("%X %X %d", filter->id, filter->mask, filter->extended);
    struct sent_message *carrier = g_hash_table_lookup(sent->messages, key);

    if (carrier == NULL) {
        carrier = g_new(struct sent_message, 1);
        *carrier = (struct sent_message){*message, is_added, g_ptr_array_new()};
        g_hash_table_insert(sent->messages, g_steal_pointer(&key), carrier);
        sent->added_messages += is_added;
    }
    return carrier;
}

static struct sent_value *add_value(struct being_sent *sent, struct sent_value value)
{
    struct sent_value *added = g_memdup2(&value, sizeof value);

    g_hash_table_insert(sent->values, added->name, added);
    g_ptr_array_add(added->carrier->values, added);
    return added;
}

const char *stimulus_name(const struct setup *setup, const struct stimulus *stimulus)
{
    return stimulus->target == TARGET_SIGNAL ? stimulus->path
                                             : setup->node.profile.inputs[stimulus->which].name;
}

static struct sent_value *value_of(struct being_sent *sent, const struct stimulus *stimulus)
{
    const char *name = stimulus_name(sent->setup, stimulus);
    struct sent_value *value = g_hash_table_lookup(sent->values, name);

    if (value != NULL) {
        return value;
    }
    struct table_row row = input_row(&sent->setup->node.table, stimulus->which);

    return add_value(sent, (struct sent_value){g_strdup(name),
                                               carrier_for(sent, row.message, false), *row.signal,
                                               sent->setup->bindings.input_places[stimulus->which],
                                               .is_input = true});
}

bool being_sent_name_signal(struct being_sent *sent, const char *path, struct stimulus *stimulus,
                            struct problem *problem)
{
    const struct setup *setup = sent->setup;
    const struct message_table *table = &setup->node.table;
    struct settable settable;

    if (!bindings_find_settable(&setup->bindings, &setup->node, path, &settable, problem)) {
        return false;
    }
    stimulus->target = TARGET_SIGNAL;
    stimulus->path =
        g_strdup_printf("%s.%s", settable.place.message->name, settable.place.signal->name);
    if (!g_hash_table_contains(sent->values, stimulus->path)) {
        bool is_added = table_entry_for(table, SENT_BY_RESTBUS, settable.place.message) == NULL;

        add_value(sent, (struct sent_value){g_strdup(stimulus->path),
                                            carrier_for(sent, &settable.message, is_added),
                                            settable.row, .place = settable.place});
        sent->added_signals++;
    }
    if (table->slot_count + sent->added_signals > SLOT_CONSTANT) {
        return fail(problem, "this is over the limit of %zu signals that can be set",
                    SLOT_CONSTANT - table->slot_count);
    }
    return table->message_count + sent->added_messages <= MESSAGES_MAX ||
           fail(problem, "%s is over the limit of %d messages", settable.message.name,
                MESSAGES_MAX);
}

static void follow_row(struct being_sent *sent, const struct restbus *restbus, size_t slot)
{
    const char *path = restbus_path_of(restbus, slot);
    struct stimulus stimulus = {.target = TARGET_INPUT, .which = (unsigned)slot};
    struct problem checked;

    if (path != NULL) {
        being_sent_name_signal(sent, path, &stimulus, &checked);
    }
    if (path != NULL || slot < SLOT_FIRST_OUTPUT) {
        struct sent_value *value = value_of(sent, &stimulus);

        value->is_set = !isnan(restbus->tx.values[slot]);
        value->raw = com_signal_raw_of(&value->row, restbus->tx.values[slot]);
    }
    g_free(stimulus.path);
}

void being_sent_start(struct being_sent *sent, const struct setup *setup,
                      const struct restbus *restbus)
{
    *sent = (struct being_sent){
        .setup = setup,
        .messages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_message),
        .values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    for (size_t i = 0; restbus != NULL && i < restbus->table.message_count; i++) {
        const struct com_message *message = &restbus->table.messages[i];

        for (size_t row = 0; message->transmitter == SENT_BY_RESTBUS && row < message->signal_count;
             row++) {
            follow_row(sent, restbus, message->signals[row].slot);
        }
    }
}

void being_sent_clear(struct being_sent *sent)
{
    g_clear_pointer(&sent->messages, g_hash_table_unref);
    g_clear_pointer(&sent->values, g_hash_table_unref);
}

void being_sent_set(struct being_sent *sent, const struct stimulus *stimulus)
{
    struct sent_value *value = value_of(sent, stimulus);
    const struct sent_message *carrier = value->carrier;

    for (size_t i = 0; value->is_input && i < carrier->values->len; i++) {
        struct sent_value *other = carrier->values->pdata[i];

        other->is_set &=
            other->is_input || !rows_share_bits(&carrier->message, &value->row, &other->row);
    }
    value->is_set = true;
    value->raw = stimulus->raw;
}

void being_sent_stop(struct being_sent *sent, const struct stimulus *stimulus)
{
    value_of(sent, stimulus)->is_set = false;
}

bool is_being_set(struct being_sent *sent, const struct stimulus *stimulus)
{
    return value_of(sent, stimulus)->is_set;
}

double being_sent_frames_per_s(const struct being_sent *sent)
{
    double per_s = 0;
    GHashTableIter each;
    void *next;

    g_hash_table_iter_init(&each, sent->messages);
    while (g_hash_table_iter_next(&each, NULL, &next)) {
        const struct sent_message *carrier = next;
        unsigned pages = 0;

        for (size_t i = 0; i < carrier->values->len; i++) {
            pages += ((struct sent_value *)carrier->values->pdata[i])->row.multiplexor_count > 0;
        }
        if (carrier->message.cycle_us > 0) {
            per_s += MAX(pages, 1) / in_seconds(carrier->message.cycle_us);
        }
    }
    return per_s;
}

bool stays_inside(struct being_sent *sent, const struct stimulus *stimulus)
{
    return value_of(sent, stimulus)->carrier->message.stays_inside;
}

static bool is_multiplexor_being_set(const struct sent_value *value)
{
    return value->is_set && !value->is_input && value->place.signal->is_multiplexor;
}

static bool check_page(const struct sent_value *multiplexor, const struct com_signal *row,
                       const char *name, struct problem *problem)
{
    for (size_t i = 0; i < row->multiplexor_count; i++) {
        const struct signal_test *test = &row->multiplexors[i];

        if (test->layout.start_bit == multiplexor->row.layout.start_bit &&
            test->accepted.count > 0 &&
            row_rides_with(&multiplexor->carrier->message, row, &multiplexor->row) &&
            !raw_ranges_hold(&test->accepted, &test->layout, multiplexor->raw)) {
            return fail(problem,
                        "%s is on page %" PRIu64 ", and %s selects page %" PRIu64
                        "; leave the multiplexor alone, since each signal selects its own page",
                        name, test->accepted.ranges[0].low, multiplexor->name, multiplexor->raw);
        }
    }
    return true;
}

static bool check_pages(const struct being_sent *sent, const struct sent_value *multiplexor,
                        struct problem *problem)
{
    const GPtrArray *values = multiplexor->carrier->values;
    const struct com_message *own =
        table_entry_for(&sent->setup->node.table, SENT_BY_NODE, multiplexor->place.message);

    for (size_t i = 0; i < values->len; i++) {
        const struct sent_value *value = values->pdata[i];

        if (value->is_set && !check_page(multiplexor, &value->row, value->name, problem)) {
            return false;
        }
    }
    for (size_t i = 0;
         own != NULL && multiplexor->carrier->message.stays_inside && i < own->signal_count; i++) {
        if (!own->signals[i].on_demand &&
            !check_page(multiplexor, &own->signals[i], "a signal that is bound", problem)) {
            return false;
        }
    }
    return true;
}

bool being_sent_check_frame(struct being_sent *sent, const struct stimulus *stimulus,
                            struct problem *problem)
{
    const struct sent_value *value = value_of(sent, stimulus);
    const GPtrArray *values = value->carrier->values;
    struct com_message message = value->carrier->message;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct com_signal));

    for (size_t i = 0; i < values->len; i++) {
        const struct sent_value *other = values->pdata[i];

        if (is_multiplexor_being_set(other) && !check_pages(sent, other, problem)) {
            return false;
        }
        g_array_append_vals(rows, &other->row, other->is_set);
    }
    message.signals = (void *)rows->data;
    message.signal_count = rows->len;
    return message.stays_inside || value->place.message == NULL ||
           check_start_values(value->place.message, &message, problem);
}

const char *being_sent_companion(struct being_sent *sent, const struct stimulus *stimulus)
{
    if (stays_inside(sent, stimulus)) {
        return NULL;
    }
    const struct sent_value *value = value_of(sent, stimulus);
    const struct sent_message *carrier = value->carrier;

    for (size_t i = 0; value->row.no_reading.count == 0 && i < carrier->values->len; i++) {
        const struct sent_value *other = carrier->values->pdata[i];

        if (other->is_set && (row_rides_with(&carrier->message, &value->row, &other->row) ||
                              row_rides_with(&carrier->message, &other->row, &value->row))) {
            return other->name;
        }
    }
    return NULL;
}

const struct com_message *being_sent_added_message(const struct being_sent *sent, const char *name)
{
    GHashTableIter each;
    void *next;

    g_hash_table_iter_init(&each, sent->messages);
    while (g_hash_table_iter_next(&each, NULL, &next)) {
        const struct sent_message *carrier = next;

        if (carrier->is_added && names_match(name, carrier->message.name)) {
            return &carrier->message;
        }
    }
    return NULL;
}
