#include "replay/status_changes.h"

#include <stdlib.h>
#include <string.h>

#include "replay/rejections.h"

enum {
    DUTY_STEP_PERCENT = 10,
    DUTY_REST_PERCENT_S = 30, /* the points by which the last line is out, times the seconds */
};

const char *fan_level_name(const struct status *status)
{
    static const char *const levels[] = {[FAN_OFF] = "off", [FAN_LOW] = "low", [FAN_HIGH] = "high"};

    return levels[CLAMP(status->outputs[OUTPUT_FAN_LEVEL], FAN_OFF, FAN_HIGH)];
}

char *list_codes(const struct profile *profile, dtc_set codes)
{
    GString *text = g_string_new(NULL);

    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            g_string_append(g_string_append(text, text->len > 0 ? " " : ""),
                            profile->dtcs[dtc].name);
        }
    }
    return g_string_free(text, FALSE);
}

char *describe_reasons(const struct status *status)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < output_count; i++) {
        if (output_infos[i].role == SHOWS_REASON && status->outputs[i]) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", output_infos[i].label);
        }
    }
    return g_string_free(text, FALSE);
}

static const char *code_event(dtc_set code, const struct status *before,
                              const struct status *status)
{
    if ((status->active_codes & code) != 0) {
        return (before->active_codes & code) == 0 ||
                       (status->stored_codes & ~before->stored_codes & code) != 0
                   ? "set"
                   : NULL;
    }
    if ((before->stored_codes & ~status->stored_codes & code) != 0) {
        return "erased";
    }
    if ((before->active_codes & code) != 0) {
        return "no longer active";
    }
    return (status->stored_codes & ~before->stored_codes & code) != 0 ? "stored" : NULL;
}

/* Of a code for an invalid input, unless it says that itself; else NULL. */
static const char *cause_of(enum dtc dtc, const struct profile *profile,
                            const struct sample *samples)
{
    for (size_t input = 0; samples != NULL && input < profile->input_count; input++) {
        const struct input_dtcs *dtcs = &profile->input_dtcs[input];
        bool is_for_loss_alone = dtc == dtcs->of[INPUT_LOST] && dtc != dtcs->of[INPUT_INVALID];

        if ((dtcs->all & dtc_bit(dtc)) != 0 && !is_for_loss_alone &&
            samples[input].cause != CAUSE_NONE) {
            return cause_words(samples[input].cause);
        }
    }
    return NULL;
}

GPtrArray *status_events(const struct profile *profile, const struct status *before,
                         const struct status *status, const struct sample *samples)
{
    GPtrArray *events = g_ptr_array_new_with_free_func(g_free);
    bool key_on = has_flag(status->flags, FLAG_KEY_ON);

    if (key_on != has_flag(before->flags, FLAG_KEY_ON)) {
        g_ptr_array_add(events, g_strdup(key_on ? "key on" : "key off"));
    }
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        const char *verb = code_event(dtc_bit(dtc), before, status);

        if (verb != NULL) {
            const char *cause = strcmp(verb, "set") == 0 ? cause_of(dtc, profile, samples) : NULL;

            g_ptr_array_add(events, g_strconcat(profile->dtcs[dtc].name, " ", verb, ": ",
                                                profile->dtcs[dtc].meaning,
                                                cause != NULL ? "; " : NULL, cause, NULL));
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        if (is_indicator(&output_infos[i]) && status->outputs[i] != before->outputs[i]) {
            g_ptr_array_add(events, g_strdup_printf("%s %s", output_infos[i].label,
                                                    status->outputs[i] ? "on" : "off"));
        }
    }
    if (status->outputs[OUTPUT_MIL] != before->outputs[OUTPUT_MIL] &&
        !has_flag(status->flags, FLAG_ALDL_GROUNDED)) {
        g_ptr_array_add(events, g_strdup(status->outputs[OUTPUT_MIL] ? "MIL on" : "MIL off"));
    }
    return events;
}

static bool has_moved(const struct change_watch *watch, size_t output, int32_t value)
{
    enum output_role role = output_infos[output].role;
    int32_t shown = watch->shown.outputs[output];

    if (watch->thins_duty && (role == SHOWS_DUTY || role == SHOWS_MOTOR)) {
        return abs(value - shown) >= DUTY_STEP_PERCENT || (value == 0) != (shown == 0);
    }
    return value != shown && !shows_fault_memory(&output_infos[output]);
}

/* Of the last status. It uses `events` up. */
static void show_change(struct change_watch *watch, int64_t time_us, GPtrArray *events)
{
    if (time_us >= watch->from_us) {
        g_autofree char *reasons = describe_reasons(&watch->last);

        g_ptr_array_add(events, NULL);
        watch->show(watch->context,
                    &(struct status_change){
                        .setup = watch->latest.setup,
                        .time_us = time_us,
                        .before = watch->started ? &watch->shown : NULL,
                        .status = &watch->last,
                        .inputs = latest_inputs_at(&watch->latest, time_us, &watch->last),
                        .samples = watch->latest.samples,
                        .reasons = reasons,
                        .events = (const char *const *)events->pdata,
                    });
    }
    watch->shown = watch->last;
    watch->started = true;
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct change_watch *watch = context;
    g_autoptr(GPtrArray) events =
        status_events(&watch->latest.setup->profile, &watch->last, status, watch->latest.samples);
    bool is_worth_a_line = events->len > 0 || !watch->started;

    for (size_t i = 0; i < output_count; i++) {
        is_worth_a_line |= has_moved(watch, i, status->outputs[i]);
    }
    if (status->outputs[OUTPUT_FAN_DUTY] != watch->last.outputs[OUTPUT_FAN_DUTY]) {
        watch->duty_moved_us = time_us;
    }
    watch->last = *status;
    if (is_worth_a_line) {
        show_change(watch, time_us, events);
    }
}

/* The node's cyclic frames are all the clock that an observer has. */
static void see_if_duty_rests(void *context, int64_t time_us, const struct frame *frame,
                              enum delivery delivery)
{
    struct change_watch *watch = context;
    int points = abs(watch->last.outputs[OUTPUT_FAN_DUTY] - watch->shown.outputs[OUTPUT_FAN_DUTY]);

    (void)frame;
    (void)delivery;
    if (points * (time_us - watch->duty_moved_us) >= DUTY_REST_PERCENT_S * US_PER_S) {
        g_autoptr(GPtrArray) events = g_ptr_array_new();

        g_ptr_array_add(events, "duty has stopped changing");
        show_change(watch, time_us, events);
    }
}

struct node_observer
change_watch_start(struct change_watch *watch, const struct node_setup *setup,
                   void (*show)(void *context, const struct status_change *change), void *context)
{
    *watch = (struct change_watch){.show = show,
                                   .context = context,
                                   .thins_duty = has_pwm(&setup->profile),
                                   .last.flags = flag_bit(FLAG_KEY_ON)};
    latest_inputs_start(&watch->latest, setup);
    return (struct node_observer){.context = watch,
                                  .sent = watch->thins_duty ? see_if_duty_rests : NULL,
                                  .sampled = latest_inputs_take,
                                  .changed = take_status};
}
