#include "verify/script.h"

#include <math.h>

#include "base/units.h"
#include "setup/map/message_fault.h"

struct writer {
    const struct access *access;
    const struct check *check;
    const struct exhibit *exhibit;
    const struct response *ours;
    int64_t slack_us;
    GString *text;
    int64_t written_us; /* how far the lines so far take the clock */
    bool key_is_off;
};

static void wait_until(struct writer *writer, int64_t time_us)
{
    if (time_us > writer->written_us) {
        g_string_append_printf(writer->text, "wait %.9g s\n",
                               in_seconds(time_us - writer->written_us));
        writer->written_us = time_us;
    }
}

static void write_start(struct writer *writer)
{
    const char *joint = "set ";

    for (size_t input = 0; input < writer->access->axis_count; input++) {
        const struct axis *axis = &writer->access->axes[input];
        double value = writer->exhibit->experiment->start[input];

        if (!isnan(value)) {
            g_string_append_printf(writer->text, "%s%s = %s", joint, axis->info->name,
                                   axis_text(axis, value).text);
            joint = " and ";
        }
    }
    g_string_append_c(writer->text, '\n');
}

static void write_action(struct writer *writer, const struct move *move)
{
    if (move->input == INPUTS_MAX) {
        return;
    }
    const struct axis *axis = &writer->access->axes[move->input];

    if (move_sets_fault(move) && move->fault == TX_HEALTHY) {
        g_string_append_printf(writer->text, "repair \"%s\"\n", axis->row.message->name);
    } else if (move_sets_fault(move)) {
        g_string_append_printf(writer->text, "fault \"%s\" = %s\n", axis->row.message->name,
                               tx_fault_words[move->fault]);
    }
    if (!isnan(move->value)) {
        g_string_append_printf(writer->text, "set %s = %s\n", axis->info->name,
                               axis_text(axis, move->value).text);
    }
    if (move->input == INPUT_IGNITION && !isnan(move->value)) {
        writer->key_is_off = move->value < IGNITION_RUN;
    }
}

/* A signal may show several values alike, and a scenario must then accept them all. */
static void write_reading(const struct writer *writer, unsigned gauge, int32_t reading)
{
    const char *name = output_infos[gauge].name;
    int32_t margin = gauge_margin(writer->access, gauge);
    int32_t max = output_infos[gauge].max;
    int32_t low = 0;
    int32_t high = max;

    while (low < max && gauge_reading(writer->access, gauge, low) != reading) {
        low++;
    }
    while (high > low && gauge_reading(writer->access, gauge, high) != reading) {
        high--;
    }
    if (margin > 0) {
        g_string_append_printf(writer->text, "%s = %d +- %d", name, reading, margin);
    } else if (low == high || low == 0 || high == max) {
        g_string_append_printf(writer->text, "%s %s %s", name,
                               low == high ? "=" : (low == 0 ? "<=" : ">="),
                               gauge_value_text(gauge, low == 0 ? high : low).text);
    } else {
        g_string_append_printf(writer->text, "%s >= %d and %s <= %d", name, low, name, high);
    }
}

static void write_readings(const struct writer *writer, int64_t time_us)
{
    const char *joint = "";

    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (!has_gauge(writer->exhibit->experiment->gauges, gauge)) {
            continue;
        }
        int32_t reading =
            edge_at(writer->ours, gauge, response_edge_before(writer->ours, gauge, time_us))
                .reading;

        g_string_append(writer->text, joint);
        if (gauge == CODES_CHANNEL) {
            g_string_append(writer->text, reading != 0 ? "active DTC" : "no active DTC");
        } else {
            write_reading(writer, gauge, reading);
        }
        joint = " and ";
    }
}

static void expect_between(struct writer *writer, int64_t from_us, int64_t until_us)
{
    /* A shorter time may hold no frame, and waiting for one would put all later steps off. */
    if (until_us - from_us < writer->access->pulse_us - writer->access->slack_us) {
        return;
    }
    wait_until(writer, from_us);
    g_string_append(writer->text, "expect ");
    if (writer->check->condition != NULL) {
        g_string_append(writer->text, writer->check->condition);
    } else {
        write_readings(writer, from_us);
    }
    g_string_append_printf(writer->text, " for %.9g s\n", in_seconds(until_us - from_us));
    writer->written_us = until_us;
}

/* The edges of our gauges that are next to a time: the last one up to it, and the first after. */
static void find_edges(const struct writer *writer, int64_t time_us, int64_t *last_us,
                       int64_t *next_us)
{
    *last_us = 0;
    *next_us = NEVER_US;
    for (unsigned gauge = 0; gauge < CHANNEL_COUNT; gauge++) {
        if (has_gauge(writer->exhibit->experiment->gauges, gauge)) {
            size_t place = response_edge_before(writer->ours, gauge, time_us);

            *last_us = later_us(*last_us, edge_at(writer->ours, gauge, place).time_us);
            if (place + 1 < writer->ours->edges[gauge]->len) {
                *next_us = earlier_us(*next_us, edge_at(writer->ours, gauge, place + 1).time_us);
            }
        }
    }
}

/* Wherever our node stands still for longer than the slack on either side. */
static void expect_gauges(struct writer *writer, int64_t from_us, int64_t end_us)
{
    for (int64_t time_us = from_us, last_us, next_us; time_us < end_us; time_us = next_us) {
        find_edges(writer, time_us, &last_us, &next_us);
        expect_between(writer, later_us(time_us, last_us + writer->slack_us),
                       next_us < end_us ? next_us - writer->slack_us : end_us);
    }
}

static void write_moves(struct writer *writer)
{
    const struct experiment *experiment = writer->exhibit->experiment;
    int64_t end_us = 0;

    for (size_t i = 0; i < experiment->moves->len; i++) {
        const struct move *move = move_at(experiment, i);
        int64_t start_us = end_us;

        end_us += move->lasts_us;
        if (move->input != INPUTS_MAX) {
            wait_until(writer, start_us);
            write_action(writer, move);
        }
        if (i == 0) {
            write_start(writer);
        }
        if (writer->check->is_final_condition ||
            (writer->key_is_off &&
             (writer->exhibit->run->response->slept || writer->check->condition != NULL))) {
            continue;
        }
        if (writer->check->condition != NULL) {
            expect_between(
                writer, start_us + (i == 0 || move->input == INPUT_IGNITION ? move->grace_us : 0),
                end_us);
        } else {
            expect_gauges(writer, start_us + move->grace_us, end_us);
        }
    }
    wait_until(writer, end_us);
    if (writer->check->is_final_condition) {
        g_string_append_printf(writer->text, "expect %s\n", writer->check->condition);
    }
}

char *script_of(struct inquiry *inquiry, const struct check *check, const struct exhibit *exhibit)
{
    g_autoptr(owned_response) ours =
        model_play(inquiry->model, &exhibit->block, exhibit->experiment);
    struct writer writer = {&inquiry->access,
                            check,
                            exhibit,
                            ours,
                            access_slack_us(&inquiry->access, exhibit->experiment->gauges),
                            .text = g_string_new(NULL)};

    write_moves(&writer);
    return g_string_free(writer.text, false);
}
