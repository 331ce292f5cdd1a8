#include "verify/experiment.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct experiment *experiment_new(const double start[INPUTS_MAX], gauge_set gauges)
{
    struct experiment *experiment = g_new(struct experiment, 1);

    memcpy(experiment->start, start, sizeof experiment->start);
    experiment->moves = g_array_new(false, false, sizeof(struct move));
    experiment->gauges = gauges;
    return experiment;
}

struct experiment *experiment_copy(const struct experiment *experiment)
{
    struct experiment *copy = experiment_new(experiment->start, experiment->gauges);

    g_array_append_vals(copy->moves, experiment->moves->data, experiment->moves->len);
    return copy;
}

void experiment_free(struct experiment *experiment)
{
    if (experiment != NULL) {
        g_array_unref(experiment->moves);
        g_free(experiment);
    }
}

static void free_item(void *experiment)
{
    experiment_free(experiment);
}

GPtrArray *experiment_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_item);
}

struct move *experiment_add(struct experiment *experiment, struct move move)
{
    g_array_append_val(experiment->moves, move);
    return last_move(experiment);
}

struct move *experiment_set(struct experiment *experiment, enum input input, double value)
{
    return experiment_add(experiment, (struct move){input, value, .settles = true});
}

struct move *experiment_set_for(struct experiment *experiment, enum input input, double value,
                                int64_t lasts_us)
{
    return experiment_add(experiment, (struct move){input, value, .lasts_us = lasts_us});
}

struct move *experiment_wait(struct experiment *experiment, int64_t lasts_us)
{
    return experiment_set_for(experiment, INPUTS_MAX, NAN, lasts_us);
}

int64_t move_start_us(const struct experiment *experiment, size_t place)
{
    int64_t start_us = 0;

    for (size_t i = 0; i < place; i++) {
        start_us += move_at(experiment, i)->lasts_us;
    }
    return start_us;
}

struct move experiment_input_after(const struct experiment *experiment, enum input input,
                                   size_t move_count)
{
    struct move state = {input, experiment->start[input], .fault = TX_HEALTHY};

    for (size_t i = 0; i < move_count; i++) {
        const struct move *move = move_at(experiment, i);

        if (move->input == input) {
            state.value = isnan(move->value) ? state.value : move->value;
            state.fault = move_sets_fault(move) ? move->fault : state.fault;
        }
    }
    return state;
}

bool experiment_key_is_off(const struct experiment *experiment, size_t move_count)
{
    return experiment_input_after(experiment, INPUT_IGNITION, move_count).value < IGNITION_RUN;
}

bool experiment_needs_launch(const struct experiment *experiment)
{
    return move_at(experiment, 0)->input != INPUTS_MAX;
}

char *experiment_key(const struct experiment *experiment)
{
    GString *key = g_string_new(NULL);

    g_string_printf(key, "%d", has_gauge(experiment->gauges, CODES_CHANNEL));
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        g_string_append_printf(key, " %a", experiment->start[input]);
    }
    for (size_t i = 0; i < experiment->moves->len; i++) {
        const struct move *move = move_at(experiment, i);

        g_string_append_printf(key, ";%u %a %u %" PRId64, move->input, move->value, move->fault,
                               move->lasts_us);
    }
    return g_string_free(key, false);
}
