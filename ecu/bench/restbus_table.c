#include "bench/restbus_table.h"

#include <math.h>

#include "setup/map/any_signal.h"
#include "setup/map/table_builder.h"

struct restbus_table *restbus_table_new(const struct setup *setup, const struct restbus_table *from)
{
    struct restbus_table *table = g_new0(struct restbus_table, 1);

    if (from != NULL) {
        *table = *from;
    } else {
        table->node = setup->node;
        table->bindings = setup->bindings;
    }
    table->bindings.free_signals = g_ptr_array_copy(table->bindings.free_signals, NULL, NULL);
    table->node.table = table_copy(&table->node.table);
    return table;
}

void restbus_table_free(struct restbus_table *table)
{
    if (table != NULL) {
        g_ptr_array_unref(table->bindings.free_signals);
        table_free(&table->node.table);
        g_free(table);
    }
}

bool restbus_table_slot(struct restbus_table *table, struct tx_scheduler *restbus, const char *path,
                        unsigned *slot, struct problem *problem)
{
    struct dbc_place place;
    uint8_t added;

    if (!bindings_find_signal(&table->bindings, &table->node, path, &place, problem) ||
        !bindings_add_signal(&table->bindings, &table->node, place, &added, problem)) {
        return false;
    }
    *slot = added;
    table->places[added] = place;
    tx_catch_up(restbus);
    return true;
}

char *restbus_table_name(const struct restbus_table *table, size_t slot)
{
    const struct dbc_place *place = &table->places[slot];

    return place->signal == NULL
               ? g_strdup(table->node.profile.inputs[slot].name)
               : g_strdup_printf("%s.%s", place->message->name, place->signal->name);
}

static void release_signal(struct tx_scheduler *restbus, size_t input)
{
    struct table_row own = input_row(restbus->table, input);
    struct frame page = own.message->start;

    com_signal_select(own.signal, &page);
    for (size_t i = 0; i < own.message->signal_count; i++) {
        const struct com_signal *other = &own.message->signals[i];

        if (other->slot >= SLOT_FIRST_FREE && !isnan(restbus->values[other->slot]) &&
            com_signal_is_selected(other, &page) &&
            other->layout.start_bit == own.signal->layout.start_bit) {
            tx_stop(restbus, other->slot);
        }
    }
}

void restbus_set(struct tx_scheduler *restbus, size_t slot, double value, int64_t now_us)
{
    if (slot < SLOT_FIRST_OUTPUT) {
        release_signal(restbus, slot);
    }
    tx_set(restbus, slot, value, now_us);
}
