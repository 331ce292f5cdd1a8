#include "verify/drives/logged.h"

#include <math.h>

#include "verify/drives/drive.h"

static void take_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct logged_drive *drive = context;

    drive->length_us = time_us;
    if (sample.quality == SAMPLE_VALID && sample.value != drive->last_values[input]) {
        drive->last_values[input] = sample.value;
        g_array_append_vals(drive->readings, &(struct logged_reading){time_us, input, sample.value},
                            1);
    }
}

struct node_observer logged_drive_start(struct logged_drive *drive, const char *name)
{
    *drive = (struct logged_drive){
        g_strdup(name), g_array_new(false, false, sizeof(struct logged_reading)), .length_us = 0};
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        drive->last_values[input] = NAN;
    }
    return (struct node_observer){drive, .sampled = take_sample};
}

void logged_drive_clear(struct logged_drive *drive)
{
    g_free(drive->name);
    g_clear_pointer(&drive->readings, g_array_unref);
}

struct pacer {
    const struct inquiry *inquiry;
    struct experiment *experiment;
    double wanted[INPUTS_MAX];
    double sent[INPUTS_MAX];
    size_t turn; /* the input that crossed a threshold last */
    size_t taken_count;
    bool is_clipped[INPUTS_MAX];
};

static void want(struct pacer *pacer, const struct logged_reading *reading)
{
    const struct inquiry *inquiry = pacer->inquiry;
    enum input input = reading->input;

    if (isnan(inquiry->states.rest[input])) {
        return;
    }
    struct usual_range range = drive_range_of(inquiry, input);
    double value = fmax(range.min, fmin(range.max, reading->value));

    pacer->is_clipped[input] |= value != reading->value;
    if (input == INPUT_IGNITION && value == IGNITION_START && !inquiry->is_exact) {
        value = IGNITION_RUN;
    }
    pacer->wanted[input] = axis_nearest(&inquiry->access.axes[input], value);
    pacer->taken_count++;
}

static bool would_cross(const struct pacer *pacer, enum input input)
{
    const struct regions *regions = &pacer->inquiry->states.regions[input];
    double low = fmin(pacer->wanted[input], pacer->sent[input]);
    double high = fmax(pacer->wanted[input], pacer->sent[input]);
    size_t region = region_of(regions, low);

    return !axis_is_analogue(&pacer->inquiry->access.axes[input]) ||
           (region < regions->cut_count && regions->cuts[region] <= high);
}

/* An ECU may hear two changes of one moment in either order, so only one input at a time may cross
 * a threshold. They take turns. Returns how long that state must last. */
static int64_t send_wanted(struct pacer *pacer)
{
    size_t count = pacer->inquiry->access.axis_count;
    size_t first = pacer->turn + 1;
    bool has_crossed = false;
    bool turns_key_on = false;

    for (size_t i = first; i < first + count; i++) {
        enum input input = (enum input)(i % count);

        if (isnan(pacer->sent[input]) || pacer->wanted[input] == pacer->sent[input] ||
            (has_crossed && would_cross(pacer, input))) {
            continue;
        }
        if (would_cross(pacer, input)) {
            has_crossed = true;
            pacer->turn = input;
        }
        turns_key_on |= input == INPUT_IGNITION && pacer->sent[input] < IGNITION_RUN;
        pacer->sent[input] = pacer->wanted[input];
        experiment_set_for(pacer->experiment, input, pacer->sent[input], 0);
    }
    if (turns_key_on) {
        last_move(pacer->experiment)->grace_us = move_at(pacer->experiment, 0)->grace_us;
    }
    return turns_key_on ? pacer->inquiry->states.launch_us : pacer->inquiry->access.pulse_us;
}

static void tell_of_clipping(const struct pacer *pacer, struct check *check)
{
    for (enum input input = 0; input < pacer->inquiry->access.axis_count; input++) {
        if (pacer->is_clipped[input]) {
            g_autofree char *before = check->expected;

            check->expected = g_strdup_printf("%s; %s clipped", before,
                                              pacer->inquiry->access.axes[input].info->name);
        }
    }
}

void plan_logged_drive(struct inquiry *inquiry, const struct logged_drive *drive, GPtrArray *checks)
{
    g_autofree char *file = g_path_get_basename(drive->name);
    struct check *check = plan_check(checks, g_strconcat("log_", file, NULL),
                                     g_strdup("as our node with the ECU's numbers"));
    struct pacer pacer = {inquiry, plan_run(check, states_launch(&inquiry->states)), .turn = 0};
    const struct logged_reading *next = (const void *)drive->readings->data;
    size_t left = drive->readings->len;

    for (size_t input = 0; input < INPUTS_MAX; input++) {
        pacer.wanted[input] = pacer.sent[input] = inquiry->states.rest[input];
    }
    for (int64_t time_us = 0; time_us <= drive->length_us || left > 0;) {
        for (; left > 0 && next->time_us <= time_us; next++, left--) {
            want(&pacer, next);
        }
        int64_t lasts_us = send_wanted(&pacer);

        last_move(pacer.experiment)->lasts_us += lasts_us;
        time_us += lasts_us;
    }
    check->judge = judge_drives;
    tell_of_clipping(&pacer, check);
    if (pacer.taken_count == 0) {
        g_ptr_array_set_size(check->planned, 0);
        check_conclude(check, CHECK_SKIPPED, g_strdup("it holds no input that the map can set"));
    }
}
