#include "verify/model.h"

#include <math.h>
#include <string.h>

#include "setup/map/table_builder.h"

#define SETTLING_GRAIN_US (100 * US_PER_MS)

struct model {
    const struct access *access;
    const struct node_setup *setup;
    /* With no timeouts, so that frames that only repeat themselves can be left out. */
    struct node_setup trusting_setup;
    int64_t longest_cycle_us;   /* of the inputs */
    int64_t longest_timeout_us; /* likewise */

    struct node node;
    void *storage;
    struct tx_scheduler restbus;
    struct response *response;
    struct status status;
    int64_t moved_us;   /* when the status last changed */
    int64_t visible_us; /* and when a gauge did */
    gauge_set gauges;
};

struct block block_of(const struct profile *profile)
{
    struct block block = {0};

    memcpy(block.values, profile->calibration, profile->calibration_count * sizeof(double));
    return block;
}

struct model *model_new(const struct access *access)
{
    struct model *model = g_new0(struct model, 1);

    model->access = access;
    model->setup = &access->setup->node;
    model->trusting_setup = *model->setup;
    model->storage = g_malloc(node_storage_bytes(model->setup));
    for (size_t input = 0; input < access->axis_count; input++) {
        struct feed *feed = &model->trusting_setup.feeds[input];

        if (axis_is_settable(&access->axes[input])) {
            model->longest_cycle_us =
                later_us(model->longest_cycle_us, access->axes[input].row.message->cycle_us);
            if (feed->timeout_us != NEVER_US) {
                model->longest_timeout_us = later_us(model->longest_timeout_us, feed->timeout_us);
            }
        }
        if (feed->source == SOURCE_TRAFFIC) {
            *feed = (struct feed){.source = SOURCE_CONSTANT, .constant = IGNITION_RUN};
        }
        feed->timeout_us = NEVER_US;
    }
    return model;
}

void model_free(struct model *model)
{
    g_free(model->storage);
    g_free(model);
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct model *model = context;
    const struct access *access = model->access;
    gauge_set shown = access->fan_gauges | access->fault_gauges;

    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        bool is_code = gauge == CODES_CHANNEL;

        if (!has_gauge(shown, gauge) ||
            (is_code ? status->active_codes == model->status.active_codes
                     : status->outputs[gauge] == model->status.outputs[gauge])) {
            continue;
        }
        response_take(model->response, gauge, time_us,
                      is_code ? status->active_codes != 0
                              : gauge_reading(access, gauge, status->outputs[gauge]));
        if (has_gauge(model->gauges, gauge)) {
            model->visible_us = model->moved_us = time_us;
        }
    }
    if (status->flags != model->status.flags ||
        status->active_codes != model->status.active_codes ||
        status->hold_until_us != model->status.hold_until_us ||
        status->outputs[OUTPUT_FAN_DUTY] != model->status.outputs[OUTPUT_FAN_DUTY]) {
        model->moved_us = time_us;
    }
    model->status = *status;
}

static bool has_faults(const struct access *access, const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->moves->len; i++) {
        const struct move *move = move_at(experiment, i);

        if (move->fault != TX_HEALTHY ||
            (!isnan(move->value) &&
             axis_quality(&access->axes[move->input], move->value) != SAMPLE_VALID)) {
            return true;
        }
    }
    return false;
}

static void begin(struct model *model, const struct block *block,
                  const struct experiment *experiment, bool with_timeouts)
{
    node_start(&model->node, with_timeouts ? model->setup : &model->trusting_setup, model->storage,
               &(struct node_launch){.calibration = block->values});
    node_add_observer(&model->node, (struct node_observer){model, .changed = take_status});
    tx_open(&model->restbus, &model->setup->table, SENT_BY_RESTBUS);
    model->response = response_new();
    model->gauges = experiment->gauges;
    model->moved_us = model->visible_us = 0;
    memset(&model->status, -1, sizeof model->status);
    for (size_t input = 0; input < model->access->axis_count; input++) {
        if (!isnan(experiment->start[input])) {
            tx_set(&model->restbus, input, experiment->start[input], 0);
        }
    }
}

static void play_move(struct model *model, const struct move *move, int64_t start_us,
                      int64_t end_us)
{
    struct tx_scheduler *restbus = &model->restbus;
    int64_t frames_end_us = model->node.setup == model->setup
                                ? end_us
                                : earlier_us(end_us, start_us + model->longest_cycle_us);
    struct frame frame;

    if (move_sets_fault(move)) {
        const struct com_message *message = model->access->axes[move->input].row.message;

        tx_set_fault(restbus, (size_t)(message - model->setup->table.messages),
                     (struct misbehaviour){.kind = move->fault});
    }
    if (!isnan(move->value)) {
        tx_set(restbus, move->input, move->value, start_us);
    }
    /* As on the bench, the frames of a moment go before the moves of that moment. */
    for (int64_t now_us; end_us > start_us &&
                         (now_us = later_us(restbus->deadline_us, start_us)) <= frames_end_us;) {
        while (tx_poll(restbus, now_us, &frame)) {
            node_receive(&model->node, now_us, &frame);
        }
    }
    node_advance(&model->node, end_us);
}

static struct response *end(struct model *model)
{
    tx_close(&model->restbus);
    model->response->flags = model->status.flags;
    model->response->active_codes = model->status.active_codes;
    return g_steal_pointer(&model->response);
}

static struct response *play_moves(struct model *model, const struct experiment *experiment)
{
    int64_t start_us = 0;

    for (size_t i = 0; i < experiment->moves->len; i++) {
        const struct move *move = move_at(experiment, i);

        play_move(model, move, start_us, start_us + move->lasts_us);
        start_us += move->lasts_us;
    }
    return end(model);
}

struct response *model_play(struct model *model, const struct block *block,
                            const struct experiment *experiment)
{
    begin(model, block, experiment, has_faults(model->access, experiment));
    return play_moves(model, experiment);
}

void model_show(struct model *model, const struct block *block, const struct experiment *experiment,
                struct node_observer observer)
{
    begin(model, block, experiment, true);
    node_add_observer(&model->node, observer);
    response_free(play_moves(model, experiment));
}

/* No chain of timers is longer than all of them in a row. */
static int64_t horizon_us(const struct model *model, const struct block *block, bool key_is_off)
{
    const struct calibrations *calibrations = &model->access->setup->vehicle.calibrations;
    double ramp_rate = block->values[model->setup->profile.duties.ramp_rate];
    int64_t sum_us = model->longest_timeout_us + 2 * US_PER_S;

    for (calibration_index index = 0; index < calibrations->count; index++) {
        if (calibrations->items[index].quantity == QUANTITY_SECONDS &&
            index != CAL_AFTER_RUN_ENGINE_TIME && (index != CAL_AFTER_RUN_TIME || key_is_off)) {
            sum_us += calibrated_us(block->values, index);
        }
    }
    return sum_us + (ramp_rate > 0 ? llround(2 * FULL_DUTY / ramp_rate * US_PER_S) : 0);
}

void model_settle(struct model *model, const struct block *block, struct experiment *experiment,
                  int64_t patience_us)
{
    const struct access *access = model->access;
    int64_t margin_us = access->pulse_us + access_slack_us(access, experiment->gauges) -
                        access->slack_us + patience_us;
    int64_t start_us = 0;
    bool key_is_off = false;

    begin(model, block, experiment, has_faults(access, experiment));
    for (size_t i = 0; i < experiment->moves->len; i++) {
        struct move *move = move_at(experiment, i);
        int64_t end_us = start_us + move->lasts_us;

        if (move->input == INPUT_IGNITION) {
            key_is_off = experiment_key_is_off(experiment, i + 1);
        }
        if (move->settles) {
            end_us += horizon_us(model, block, key_is_off);
        }
        play_move(model, move, start_us, end_us);
        if (move->settles) {
            /* After the last move, a timer that shows nothing is not worth the wait. */
            int64_t rests_us = move == last_move(experiment) ? model->visible_us : model->moved_us;
            int64_t needs_us = move->grace_us + later_us(rests_us - start_us, 0) + margin_us +
                               (key_is_off ? access->sleep_us : 0);

            move->lasts_us = later_us(move->lasts_us, (needs_us + SETTLING_GRAIN_US - 1) /
                                                          SETTLING_GRAIN_US * SETTLING_GRAIN_US);
        }
        start_us = end_us;
    }
    response_free(end(model));
}
