/* Reads what --compare names. */
#include <string.h>

#include "base/units.h"
#include "bench/step.h"
#include "replay/comparison.h"
#include "setup/map/any_signal.h"
#include "setup/map/columns.h"
#include "setup/map/signal_row.h"

static bool parse_threshold(const char *text, struct compared_signal *compared,
                            struct problem *problem)
{
    static const struct {
        const char *sign;
        unsigned orders;
    } operators[] = {
        {">=", ORDER_ABOVE | ORDER_EQUAL},
        {"<=", ORDER_BELOW | ORDER_EQUAL},
        {"!=", ORDER_BELOW | ORDER_ABOVE},
        {"==", ORDER_EQUAL},
        {">", ORDER_ABOVE},
        {"<", ORDER_BELOW},
        {"=", ORDER_EQUAL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (g_str_has_prefix(text, operators[i].sign)) {
            g_autofree char *number = g_strstrip(g_strdup(text + strlen(operators[i].sign)));

            compared->on_orders = operators[i].orders;
            return parse_number(number, &compared->threshold, problem) ||
                   fail(problem, "%s; write the threshold in the signal's own unit, as in '>2'",
                        problem->text);
        }
    }
    return text[0] == '\0' ||
           fail(problem, "\"%s\" is no threshold; write >, >=, <, <=, = or != and a number", text);
}

bool compared_signal_parse(const char *text, const struct setup *setup,
                           struct table_column *columns, struct compared_signal *compared,
                           struct problem *problem)
{
    size_t length = strcspn(text, "<>=!");
    g_autofree char *path = g_strstrip(g_strndup(text, length));
    struct dbc_place place;

    *compared = (struct compared_signal){.text = text, .on_orders = ORDER_BELOW | ORDER_ABOVE};
    if (columns != NULL) {
        static const struct input_info fan = {.name = "the real fan", .valid_max = 1};

        column_choose(&columns[TABLE_SPARE_COLUMN], &fan, path);
        compared->filter = column_message(TABLE_SPARE_COLUMN).filter;
        compared->signal = column_signal(TABLE_SPARE_COLUMN);
        return parse_threshold(text + length, compared, problem);
    }
    if (!bindings_find_signal(&setup->bindings, &setup->node, path, &place, problem)) {
        return false;
    }
    struct signal_binding binding = {.place = place,
                                     .rule = &(struct map_rule){0},
                                     .quantity = QUANTITY_STATE,
                                     .is_state = true,
                                     .j1939 = place.message->j1939};

    compared->filter =
        bindings_describe_message(&setup->bindings, &setup->node, place.message).filter;
    return make_row(&binding, 1, 0, &compared->signal, problem) &&
           parse_threshold(text + length, compared, problem);
}
