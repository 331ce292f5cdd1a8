#include "replay/totals.h"

static const struct status all_off;

static void add_to(struct on_time *on_time, bool was_on, bool is_on, int64_t since_us,
                   int64_t now_us)
{
    if (was_on) {
        on_time->total_us += now_us - since_us;
    } else if (is_on && on_time->count++ == 0) {
        on_time->first_us = now_us;
    }
}

static bool is_turning(const struct status *status)
{
    for (size_t i = 0; i < output_count; i++) {
        if (output_infos[i].role == SHOWS_MOTOR && status->outputs[i] != 0) {
            return true;
        }
    }
    return false;
}

static bool is_stalled(const struct status *status)
{
    return status->outputs[OUTPUT_FAN_LEVEL] != FAN_OFF && !is_turning(status);
}

static void add(struct totals *totals, const struct status *before, int64_t time_us,
                const struct status *status)
{
    int64_t since_us = totals->until_us;

    for (size_t i = 0; i < output_count; i++) {
        add_to(&totals->outputs[i], before->outputs[i] != 0, status->outputs[i] != 0, since_us,
               time_us);
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        add_to(&totals->codes[dtc], (before->active_codes & dtc_bit(dtc)) != 0,
               (status->active_codes & dtc_bit(dtc)) != 0, since_us, time_us);
    }
    add_to(&totals->turning, is_turning(before), is_turning(status), since_us, time_us);
    add_to(&totals->stalled, is_stalled(before), is_stalled(status), since_us, time_us);
    totals->duty_sum += before->outputs[OUTPUT_FAN_DUTY] * (double)(time_us - since_us);
    if (status->outputs[OUTPUT_FAN_DUTY] > totals->peak_duty_percent) {
        totals->peak_duty_percent = status->outputs[OUTPUT_FAN_DUTY];
    }
    totals->until_us = time_us;
}

void totals_take(struct totals *totals, int64_t time_us, const struct status *status)
{
    if (time_us >= totals->from_us) {
        if (totals->until_us < totals->from_us) {
            totals->status = time_us > totals->from_us ? totals->status : all_off;
            add(totals, &all_off, totals->from_us, &totals->status);
        }
        add(totals, &totals->status, time_us, status);
    }
    totals->status = *status;
}

void totals_skip(struct totals *totals, int64_t from_us, int64_t to_us, const struct status *status)
{
    struct status before = totals->status;

    totals_take(totals, from_us, &before);
    if (to_us >= totals->from_us) {
        if (from_us < totals->from_us) {
            totals->status = all_off;
        }
        totals->unknown_us += to_us - later_us(from_us, totals->from_us);
        totals->until_us = to_us;
    }
    totals_take(totals, to_us, status);
}

double mean_duty_percent(const struct totals *totals)
{
    int64_t on_us = totals->outputs[OUTPUT_FAN_DUTY].total_us;

    return on_us > 0 ? totals->duty_sum / (double)on_us : totals->peak_duty_percent;
}
