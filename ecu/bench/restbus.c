#include "bench/restbus.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "setup/map/any_signal.h"
#include "setup/map/table_builder.h"

struct ramp {
    size_t slot;
    double start;
    double goal;
};

struct kept_value {
    size_t slot;
    size_t message; /* its place in the table */
    bool is_exact;  /* the slot's double only comes near `exact_raw` */
    uint64_t exact_raw;
    bool is_hurried;  /* a step has set it since the node last heard */
    struct hold told; /* what it heard */
};

static struct kept_value *kept_at(const struct restbus *restbus, size_t place)
{
    return &g_array_index(restbus->kept, struct kept_value, place);
}

/* NULL for an input that another node sends. */
static struct kept_value *kept_for(const struct restbus *restbus, size_t slot)
{
    size_t first_named = restbus->setup->node.table.slot_count;

    for (size_t i = 0; i < restbus->sensor_count; i++) {
        if (kept_at(restbus, i)->slot == slot) {
            return kept_at(restbus, i);
        }
    }
    return slot >= first_named ? kept_at(restbus, restbus->sensor_count + slot - first_named)
                               : NULL;
}

static void keep(struct restbus *restbus, size_t slot, const struct com_signal *row,
                 size_t own_message)
{
    const struct com_message *message = table_find(&restbus->table, SENT_BY_RESTBUS, slot).message;
    struct kept_value kept = {slot, (size_t)(message - restbus->table.messages),
                              .told = {*row, own_message, .releases = true}};

    g_array_append_val(restbus->kept, kept);
}

static void set_exact(struct restbus *restbus, struct kept_value *kept, bool is_exact,
                      int64_t now_us)
{
    if (is_exact || kept->is_exact) {
        tx_force(&restbus->tx, kept->message, &kept->told.row, is_exact ? &kept->exact_raw : NULL,
                 now_us);
    }
    kept->is_exact = is_exact;
}

void restbus_open(struct restbus *restbus, const struct setup *setup)
{
    *restbus = (struct restbus){.setup = setup,
                                .table = table_copy(&setup->node.table),
                                .slots = g_hash_table_new(g_str_hash, g_str_equal),
                                .paths = g_ptr_array_new_with_free_func(g_free),
                                .kept = g_array_new(false, false, sizeof(struct kept_value)),
                                .ramps = g_array_new(false, false, sizeof(struct ramp))};
    tx_open(&restbus->tx, &restbus->table, SENT_BY_RESTBUS);
    for (size_t input = 0; input < setup->node.profile.input_count; input++) {
        const struct feed *feed = &setup->node.feeds[input];

        if (feed->is_own_sensor) {
            keep(restbus, input, input_row(&restbus->table, input).signal, feed->sensor_message);
        }
    }
    restbus->sensor_count = restbus->kept->len;
}

void restbus_close(struct restbus *restbus)
{
    tx_close(&restbus->tx);
    table_free(&restbus->table);
    g_hash_table_unref(restbus->slots);
    g_ptr_array_unref(restbus->paths);
    g_array_unref(restbus->kept);
    g_array_unref(restbus->ramps);
}

static void add_signal(struct restbus *restbus, const char *path)
{
    const struct setup *setup = restbus->setup;
    char *own_path = g_strdup(path);
    struct settable settable;
    struct problem checked;

    bindings_find_settable(&setup->bindings, &setup->node, path, &settable, &checked);
    size_t slot = table_add_settable(&restbus->table, &settable);

    g_hash_table_insert(restbus->slots, own_path, GSIZE_TO_POINTER(slot));
    g_ptr_array_add(restbus->paths, own_path);
    keep(restbus, slot, &settable.row, settable.own_message);
    tx_catch_up(&restbus->tx);
    /* The signal may have brought a new page. */
    for (size_t i = 0; i < restbus->kept->len; i++) {
        set_exact(restbus, kept_at(restbus, i), kept_at(restbus, i)->is_exact, 0);
    }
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
            set_exact(restbus, kept_for(restbus, other->slot), false, 0);
            tx_stop(&restbus->tx, other->slot);
        }
    }
}

void restbus_set(struct restbus *restbus, const struct stimulus *stimulus, int64_t now_us)
{
    size_t slot = slot_of(restbus, stimulus);
    struct kept_value *kept = kept_for(restbus, slot);

    if (stimulus->target == TARGET_INPUT) {
        release_signal(restbus, slot);
    } else {
        kept->exact_raw = stimulus->raw;
        set_exact(restbus, kept,
                  com_signal_raw_of(&kept->told.row, stimulus->value) != stimulus->raw, now_us);
    }
    if (kept != NULL) {
        kept->is_hurried = true;
    }
    tx_set(&restbus->tx, slot, stimulus->value, now_us);
}

void restbus_stop(struct restbus *restbus, const struct stimulus *stimulus)
{
    size_t slot = slot_of(restbus, stimulus);
    struct kept_value *kept = kept_for(restbus, slot);

    if (kept != NULL) {
        set_exact(restbus, kept, false, 0);
        kept->is_hurried = true;
    }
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

        if (kept_for(restbus, slot) != NULL) {
            set_exact(restbus, kept_for(restbus, slot), false, now_us);
        }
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

/* Returns whether the node has yet to hear of it. */
static bool hold_of(const struct restbus *restbus, const struct kept_value *kept, struct hold *hold)
{
    double value = restbus->tx.values[kept->slot];

    if (!restbus->table.messages[kept->message].stays_inside) {
        return false;
    }
    *hold = kept->told;
    hold->releases = isnan(value);
    hold->raw = hold->releases   ? 0
                : kept->is_exact ? kept->exact_raw
                                 : com_signal_raw_of(&hold->row, value);
    hold->at_once = kept->is_hurried;
    return hold->releases != kept->told.releases || hold->raw != kept->told.raw;
}

bool restbus_has_holds(const struct restbus *restbus)
{
    struct hold hold;

    for (size_t i = 0; i < restbus->kept->len; i++) {
        if (hold_of(restbus, kept_at(restbus, i), &hold)) {
            return true;
        }
    }
    return false;
}

static struct step *hold_step(const char *name, const struct hold *hold)
{
    struct step *step = step_new(STEP_HOLD);
    const char *quote = strchr(name, '"') == NULL ? "\"" : "";
    g_autofree char *raw = g_strdup_printf(" = %" PRIX64, hold->raw);

    step->hold = *hold;
    step->text = g_strdup_printf("%s %s%s%s%s%s", hold->releases ? "release" : "hold", quote, name,
                                 quote, hold->releases ? "" : raw, hold->at_once ? " now" : "");
    return step;
}

GPtrArray *restbus_take_holds(struct restbus *restbus)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func(step_free);

    for (size_t i = 0; i < restbus->kept->len; i++) {
        struct kept_value *kept = kept_at(restbus, i);
        struct hold hold;

        if (hold_of(restbus, kept, &hold)) {
            g_ptr_array_add(steps,
                            hold_step(i < restbus->sensor_count
                                          ? restbus->setup->node.profile.inputs[kept->slot].name
                                          : restbus_path_of(restbus, kept->slot),
                                      &hold));
            kept->told = hold;
        }
        kept->is_hurried = false;
    }
    return steps;
}
