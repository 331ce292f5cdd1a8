#include "bench/restbus.h"

#include <math.h>
#include <string.h>

#include "setup/map/any_signal.h"
#include "setup/map/table_builder.h"

struct ramp {
    size_t slot;
    double start;
    double goal;
};

void restbus_open(struct restbus *restbus, const struct setup *setup)
{
    *restbus = (struct restbus){.setup = setup,
                                .table = table_copy(&setup->node.table),
                                .slots = g_hash_table_new(g_str_hash, g_str_equal),
                                .paths = g_ptr_array_new_with_free_func(g_free),
                                .ramps = g_array_new(false, false, sizeof(struct ramp))};
    tx_open(&restbus->tx, &restbus->table, SENT_BY_RESTBUS);
}

void restbus_close(struct restbus *restbus)
{
    tx_close(&restbus->tx);
    table_free(&restbus->table);
    g_hash_table_unref(restbus->slots);
    g_ptr_array_unref(restbus->paths);
    g_array_unref(restbus->ramps);
}

static void add_signal(struct restbus *restbus, const char *path)
{
    const struct setup *setup = restbus->setup;
    char *own_path = g_strdup(path);
    struct settable settable;
    struct problem checked;

    bindings_find_settable(&setup->bindings, &setup->node, path, &settable, &checked);
    g_hash_table_insert(restbus->slots, own_path,
                        GSIZE_TO_POINTER(table_add_settable(&restbus->table, &settable)));
    g_ptr_array_add(restbus->paths, own_path);
    tx_catch_up(&restbus->tx);
}

static size_t slot_of(struct restbus *restbus, const struct stimulus *stimulus)
{
    if (stimulus->target == TARGET_INPUT) {
        return stimulus->which;
    }
    if (!g_hash_table_contains(restbus->slots, stimulus->path)) {
        add_signal(restbus, stimulus->path);
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(restbus->slots, stimulus->path));
}

const char *restbus_path_of(const struct restbus *restbus, size_t slot)
{
    size_t place = slot - restbus->setup->node.table.slot_count;

    return place < restbus->paths->len ? restbus->paths->pdata[place] : NULL;
}

static void release_signal(struct restbus *restbus, size_t input)
{
    struct table_row own = input_row(&restbus->table, input);

    for (size_t i = 0; i < own.message->signal_count; i++) {
        const struct com_signal *other = &own.message->signals[i];

        if (restbus_path_of(restbus, other->slot) != NULL &&
            !isnan(restbus->tx.values[other->slot]) &&
            rows_share_bits(own.message, own.signal, other)) {
            tx_stop(&restbus->tx, other->slot);
        }
    }
}

void restbus_set(struct restbus *restbus, const struct stimulus *stimulus, int64_t now_us)
{
    size_t slot = slot_of(restbus, stimulus);

    if (stimulus->target == TARGET_INPUT) {
        release_signal(restbus, slot);
    }
    tx_set(&restbus->tx, slot, stimulus->value, now_us);
}

void restbus_stop(struct restbus *restbus, const struct stimulus *stimulus)
{
    size_t slot = slot_of(restbus, stimulus);

    tx_stop(&restbus->tx, slot);
}

void restbus_set_fault(struct restbus *restbus, const char *message, struct misbehaviour fault)
{
    for (size_t i = 0; i < restbus->table.message_count; i++) {
        const struct com_message *entry = &restbus->table.messages[i];

        if (entry->transmitter == SENT_BY_RESTBUS && strcmp(entry->name, message) == 0) {
            tx_set_fault(&restbus->tx, i, fault);
            return;
        }
    }
}

void restbus_start_ramp(struct restbus *restbus, const struct step *step, int64_t now_us)
{
    restbus->ramp_start_us = now_us;
    restbus->ramp_duration_us = step->duration_us;
    for (size_t i = 0; i < step->stimuli->len; i++) {
        size_t slot = slot_of(restbus, stimulus_at(step, i));
        struct ramp ramp = {slot, restbus->tx.values[slot], stimulus_at(step, i)->value};

        g_array_append_val(restbus->ramps, ramp);
    }
}

void restbus_end_ramp(struct restbus *restbus)
{
    g_array_set_size(restbus->ramps, 0);
}

void restbus_move_ramp(struct restbus *restbus, int64_t now_us)
{
    for (size_t i = 0; i < restbus->ramps->len; i++) {
        const struct ramp *ramp = &g_array_index(restbus->ramps, struct ramp, i);
        double share =
            fmin(1, (double)(now_us - restbus->ramp_start_us) / (double)restbus->ramp_duration_us);

        tx_update(&restbus->tx, ramp->slot, ramp->start + (ramp->goal - ramp->start) * share,
                  now_us);
    }
}
