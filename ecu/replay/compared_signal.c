/* Reads what --compare names. */
#include <string.h>

#include "base/units.h"
#include "replay/fan_comparison.h"
#include "scenario/comparison.h"
#include "scenario/signals.h"
#include "setup/map/any_signal.h"
#include "setup/map/signal_row.h"
#include "setup/map/table_columns.h"

struct threshold {
    const struct setup *setup; /* NULL for a table's column */
    struct expectation *is_on;
};

static bool parse_cell(const void *context, const char *text, double *value,
                       struct problem *problem)
{
    (void)context;
    return parse_number(text, value, problem);
}

/* As a scenario's "expect" has it, so for a signal with units and the names of values. */
static bool read_threshold(void *context, struct lexer *lexer)
{
    struct threshold *threshold = context;
    struct step_reader reader;

    if (threshold->setup == NULL) {
        lexer->form = "HEADING>NUMBER";
        return take_comparison(lexer, parse_cell, NULL, threshold->is_on) && lexer_need_end(lexer);
    }
    step_reader_start(&reader, threshold->setup, &(struct lineup){.ecu = ECU_ON_BUS});

    bool done = read_signal_condition(&reader, lexer, threshold->is_on) && lexer_need_end(lexer);

    step_reader_clear(&reader);
    g_clear_pointer(&threshold->is_on->path, g_free);
    return done;
}

static bool shows_how_fast(const struct com_signal *row)
{
    if (row->slot < SLOT_FIRST_OUTPUT || row->slot >= SLOT_FIRST_FREE) {
        return false;
    }
    enum output_role role = output_infos[row->slot - SLOT_FIRST_OUTPUT].role;

    return role == SHOWS_LEVEL || role == SHOWS_DUTY || role == SHOWS_MOTOR;
}

static const struct com_signal *find_output(const struct message_table *table,
                                            const struct compared_signal *compared)
{
    const struct signal_layout *bits = &compared->signal.layout;

    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        if (message->transmitter != SENT_BY_NODE ||
            !id_filter_matches(&compared->filter, &message->start)) {
            continue;
        }
        for (size_t j = 0; j < message->signal_count; j++) {
            const struct com_signal *row = &message->signals[j];

            if (shows_how_fast(row) && row->layout.start_bit == bits->start_bit &&
                row->layout.length_bits == bits->length_bits &&
                rows_share_bits(message, &compared->signal, row)) {
                return row;
            }
        }
    }
    return NULL;
}

static bool choose_signal(const char *path, const struct setup *setup,
                          struct compared_signal *compared, struct problem *problem)
{
    struct signal_binding binding = {
        .rule = &(struct map_rule){0}, .quantity = QUANTITY_STATE, .is_state = true};

    if (!bindings_find_signal(&setup->bindings, &setup->node, path, &binding.place, problem)) {
        return false;
    }
    binding.j1939 = binding.place.message->j1939;
    compared->filter =
        bindings_describe_message(&setup->bindings, &setup->node, binding.place.message).filter;
    if (!make_row(&binding, 1, 0, &compared->signal, problem)) {
        return false;
    }
    compared->output = find_output(&setup->node.table, compared);
    return true;
}

bool compared_signal_parse(const char *text, const struct setup *setup, bool in_table,
                           struct compared_signal *compared, struct problem *problem)
{
    static const struct input_info fan = {.name = "the real fan", .valid_max = 1};
    size_t length = strcspn(text, "<>=!");
    g_autofree char *path = g_strstrip(g_strndup(text, length));
    struct threshold threshold = {in_table ? NULL : setup, &compared->is_on};
    long line;

    *compared =
        (struct compared_signal){.text = text, .is_on.accepted_orders = ORDER_BELOW | ORDER_ABOVE};
    if (in_table) {
        column_choose(&compared->column, &fan, path);
        compared->filter = column_message(TABLE_SPARE_COLUMN).filter;
        compared->signal = column_signal(TABLE_SPARE_COLUMN);
    } else if (!choose_signal(path, setup, compared, problem)) {
        return false;
    }
    return text[length] == '\0' || lexer_read_lines(in_table ? text + length : text, read_threshold,
                                                    &threshold, &line, problem);
}
