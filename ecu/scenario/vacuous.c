#include "scenario/vacuous.h"

static bool holds_from_zero_to(const struct expectation *expectation, int32_t max)
{
    for (int32_t reading = 0; reading <= max; reading++) {
        if (!expectation_accepts(expectation, reading)) {
            return false;
        }
    }
    return true;
}

static bool has_reason(const struct profile *profile, bool min_on_works, enum reason reason)
{
    bool found = reason == REASON_DTC || reason == REASON_SERVICE ||
                 (reason == REASON_MIN_ON && min_on_works) ||
                 (reason == REASON_AFTER_RUN && profile->after_run.start_count > 0);

    for (size_t i = 0; i < profile->rule_count; i++) {
        found |= profile->rules[i].reason == reason;
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        found |= profile->curves[i].reason == reason;
    }
    return found;
}

/* What the vehicle lacks, so that the output stays 0; NULL if it can move. */
static const char *lack_behind(const struct profile *profile, bool min_on_works, enum output output)
{
    const struct output_info *info = &output_infos[output];

    if (info->role == SHOWS_RELAY || info->role == SHOWS_MOTOR) {
        return shows_part(profile, output, info->role) ? NULL : info->label;
    }
    if (info->role == SHOWS_REASON && !has_reason(profile, min_on_works, info->which)) {
        return "such reason to run its fan";
    }
    return info->role == SHOWS_DUTY && !has_pwm(profile) ? "PWM fan" : NULL;
}

static char *why_output(const struct step_reader *reader, const struct expectation *expectation)
{
    const struct profile *profile = &reader->setup->node.profile;
    bool min_on_works = reader->xcp_may_calibrate || reader->pages.in_use[CAL_MIN_ON_TIME] > 0 ||
                        profile->calibration[CAL_MIN_ON_TIME] > 0;
    const struct output_info *info = &output_infos[expectation->which];
    const char *lack = lineup_has_dut(&reader->lineup)
                           ? NULL
                           : lack_behind(profile, min_on_works, expectation->which);

    if (lack != NULL && expectation_accepts(expectation, 0)) {
        return g_strdup_printf("this vehicle has no %s", lack);
    }
    if (!shows_fault_memory(info) && holds_from_zero_to(expectation, info->max)) {
        return g_strdup_printf("%s runs from 0 to %d", info->name, info->max);
    }
    return NULL;
}

static dtc_set watched_codes(const struct node_setup *setup)
{
    g_autofree void *storage = g_malloc(node_storage_bytes(setup));
    struct node node;

    node_start(&node, setup, storage, NULL);
    return control_watched_codes(&node.control);
}

char *why_vacuous(const struct step_reader *reader, const struct expectation *expectation)
{
    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return why_output(reader, expectation);
    case SUBJECT_ACTIVE_CODES:
    case SUBJECT_STORED_CODES:
        return !lineup_has_dut(&reader->lineup) && expectation_accepts(expectation, 0) &&
                       (expectation->which & watched_codes(&reader->setup->node)) == 0
                   ? g_strdup("this vehicle, with these inputs, never sets such a code")
                   : NULL;
    default:
        return NULL;
    }
}
