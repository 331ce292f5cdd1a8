#include "replay/changes.h"

#include <stdlib.h>
#include <string.h>

#include "replay/rejections.h"

enum {
    DUTY_STEP_PERCENT = 10,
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

static char *describe_reasons(const struct status *status)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < output_count; i++) {
        if (output_infos[i].role == SHOWS_REASON && status->outputs[i]) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", output_infos[i].label);
        }
    }
    return g_string_free(text, FALSE);
}

static const char *code_news(dtc_set code, const struct status *before, const struct status *status)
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
    GPtrArray *news = g_ptr_array_new_with_free_func(g_free);
    bool key_on = has_flag(status->flags, FLAG_KEY_ON);

    if (key_on != has_flag(before->flags, FLAG_KEY_ON)) {
        g_ptr_array_add(news, g_strdup(key_on ? "key on" : "key off"));
    }
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        const char *verb = code_news(dtc_bit(dtc), before, status);

        if (verb != NULL) {
            const char *cause = strcmp(verb, "set") == 0 ? cause_of(dtc, profile, samples) : NULL;

            g_ptr_array_add(news, g_strconcat(profile->dtcs[dtc].name, " ", verb, ": ",
                                              profile->dtcs[dtc].meaning,
                                              cause != NULL ? "; " : NULL, cause, NULL));
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        if (is_indicator(&output_infos[i]) && status->outputs[i] != before->outputs[i]) {
            g_ptr_array_add(news, g_strdup_printf("%s %s", output_infos[i].label,
                                                  status->outputs[i] ? "on" : "off"));
        }
    }
    if (status->outputs[OUTPUT_MIL] != before->outputs[OUTPUT_MIL] &&
        !has_flag(status->flags, FLAG_ALDL_GROUNDED)) {
        g_ptr_array_add(news, g_strdup(status->outputs[OUTPUT_MIL] ? "MIL on" : "MIL off"));
    }
    return news;
}

/* A duty follows its curve a percent at a time, and so does its motor. */
static bool has_moved(const struct profile *profile, size_t output, int32_t shown, int32_t value)
{
    enum output_role role = output_infos[output].role;

    if (has_pwm(profile) && (role == SHOWS_DUTY || role == SHOWS_MOTOR)) {
        return abs(value - shown) >= DUTY_STEP_PERCENT || (value == 0) != (shown == 0);
    }
    return value != shown && !shows_fault_memory(&output_infos[output]);
}

static bool fan_has_moved(const struct change_watch *watch, const struct status *status)
{
    for (size_t i = 0; i < output_count; i++) {
        if (has_moved(&watch->latest.setup->profile, i, watch->shown.outputs[i],
                      status->outputs[i])) {
            return true;
        }
    }
    return !watch->started;
}

static void take_status(void *context, int64_t time_us, const struct status *status)
{
    struct change_watch *watch = context;
    g_autoptr(GPtrArray) news =
        status_events(&watch->latest.setup->profile, &watch->last, status, watch->latest.samples);
    bool is_worth_a_line = news->len > 0 || fan_has_moved(watch, status);

    if (is_worth_a_line && time_us >= watch->from_us) {
        g_autofree char *reasons = describe_reasons(status);

        g_ptr_array_add(news, NULL);
        watch->show(watch->context,
                    &(struct status_change){
                        watch->latest.setup, time_us, watch->started ? &watch->shown : NULL, status,
                        latest_inputs_at(&watch->latest, time_us, status), watch->latest.samples,
                        reasons, (const char *const *)news->pdata});
    }
    watch->shown = is_worth_a_line ? *status : watch->shown;
    watch->last = *status;
    watch->started = true;
}

struct node_observer
change_watch_start(struct change_watch *watch, const struct node_setup *setup,
                   void (*show)(void *context, const struct status_change *change), void *context)
{
    *watch = (struct change_watch){
        .show = show, .context = context, .last.flags = flag_bit(FLAG_KEY_ON)};
    latest_inputs_start(&watch->latest, setup);
    return (struct node_observer){
        .context = watch, .sampled = latest_inputs_take, .changed = take_status};
}
