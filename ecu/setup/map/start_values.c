#include "setup/map/start_values.h"

#include <math.h>
#include <string.h>

#include "setup/map/row_parts.h"
#include "setup/map/signal_row.h"

bool start_row(struct dbc_place place, const struct com_message *message, struct com_signal *row)
{
    struct problem ignored;

    if (place.signal->layout.length_bits == 0 ||
        signal_end_byte(&place.signal->layout) > message->start.length ||
        !plain_signal(place, row, &ignored)) {
        return false;
    }
    row->slot = SLOT_CONSTANT;
    row->has_idle = true;
    raw_of_number(&row->layout, place.signal->start_raw, &row->idle_raw);
    row->idle_raw = message->j1939 ? signal_all_ones(&row->layout) : row->idle_raw;
    return true;
}

/* Makes the row's value a page of this multiplexor. Returns false if it has none. */
static bool choose_page(struct dbc_place place, struct com_signal *row)
{
    struct exact_number start = number_of_raw(&row->layout, row->idle_raw);
    const struct exact_number *lowest = NULL;

    for (size_t i = 0; i < place.message->signal_count; i++) {
        const struct dbc_signal *member = &place.message->signals[i];

        for (size_t at = 0; member->multiplexor == place.signal && at < member->selector_count;
             at++) {
            if (number_range_holds(&member->selectors[at], start)) {
                return true;
            }
            if (lowest == NULL || exact_minus(member->selectors[at].low, *lowest) < 0) {
                lowest = &member->selectors[at].low;
            }
        }
    }
    return lowest != NULL && raw_of_number(&row->layout, *lowest, &row->idle_raw);
}

static int compare_depths(const void *one, const void *other)
{
    return ((const struct com_signal *)one)->multiplexor_count -
           ((const struct com_signal *)other)->multiplexor_count;
}

void set_start_values(const struct dbc_message *dbc_message, struct com_message *message)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct com_signal));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct com_signal));
    g_autoptr(GHashTable) multiplexors = g_hash_table_new(NULL, NULL);

    /* All ones mean "not available"; zeroes would be readings of other parameters. */
    memset(message->start.data, message->j1939 ? 0xFF : 0, sizeof message->start.data);
    for (size_t i = 0; i < dbc_message->signal_count; i++) {
        g_hash_table_add(multiplexors, (void *)dbc_message->signals[i].multiplexor);
    }
    for (size_t i = 0; i < dbc_message->signal_count; i++) {
        struct dbc_place place = {dbc_message, &dbc_message->signals[i]};
        bool has_start = place.signal->start_raw.rounded != 0 && !message->j1939;
        bool selects = g_hash_table_contains(multiplexors, place.signal);
        struct com_signal row;

        if (!(has_start || selects) || !start_row(place, message, &row)) {
            continue;
        }
        if (selects && choose_page(place, &row)) {
            g_array_append_val(rows, row);
        } else if (row.multiplexor_count > 0) {
            g_array_append_val(others, row);
        } else {
            com_signal_write(&row, NAN, &message->start);
        }
    }
    g_array_sort(rows, compare_depths);
    message->defaults.multiplexor_count = (uint16_t)rows->len;
    g_array_append_vals(rows, others->data, others->len);
    message->defaults.count = (uint16_t)rows->len;
    message->defaults.rows = intern_rows((const void *)rows->data, rows->len);
}
