#include "views/panel/explanation.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "views/diagram/phrases.h"

struct scene {
    const struct vehicle *vehicle;
    const struct profile *profile;
    const struct node *node;
    const struct status *status;
    json_t *lines;
};

/* It frees the text. */
static void say(const struct scene *scene, GString *text)
{
    json_array_append_new(scene->lines, json_text(text->str));
    g_string_free(text, true);
}

static GString *text_for(enum reason reason)
{
    size_t output = 0;

    while (output_infos[output].role != SHOWS_REASON || output_infos[output].which != reason) {
        output++;
    }
    GString *text = g_string_new(output_infos[output].label);

    text->str[0] = g_ascii_toupper(text->str[0]);
    return text;
}

static double seconds_until(const struct scene *scene, int64_t time_us)
{
    return ceil(in_seconds(time_us - scene->node->now_us));
}

static bool has_reason(const struct scene *scene, enum reason reason)
{
    return (scene->node->control.fan.reasons >> reason & 1) != 0;
}

static flag_set sensed_flags(const struct profile *profile)
{
    flag_set flags = 0;

    for (size_t i = 0; i < profile->sense_count; i++) {
        flags |= flag_bit(profile->senses[i].flag);
    }
    return flags;
}

/* The copy gets voltages of its own, or trying would change what the ECU senses. */
static flag_set sensed_with(struct harness copy, flag_set flags)
{
    double volts[3][CIRCUIT_NETS_MAX];

    copy.circuit.volts = volts[0];
    copy.circuit.pulse_volts = volts[1];
    copy.circuit.gap_volts = volts[2];
    copy.circuit.settled = false;
    return harness_connector(&copy).settle(&copy, flags, copy.circuit.duty_percent).sensed;
}

/* The flags that would each end the condition by changing. One that works a switch in the wiring
 * can do so through a pin that the ECU senses, so each is tried on a copy of the wiring. */
static flag_set releasing_flags(const struct scene *scene, struct condition condition)
{
    flag_set commands = flag_bit(FLAG_FAN_ON) | flag_bit(FLAG_FAN_HIGH) | flag_bit(FLAG_FAN_FORCED);
    flag_set sensed = sensed_flags(scene->profile);
    flag_set named = condition.all_of | condition.none_of;
    flag_set wired = (named & sensed) != 0 ? scene->node->harness.circuit.watched_flags : 0;
    flag_set releasing = named & ~sensed;

    for (unsigned flag = 0; flag < FLAG_COUNT; flag++) {
        if (has_flag(wired & ~(sensed | commands), flag)) {
            flag_set flags = (scene->status->flags & ~sensed) ^ flag_bit(flag);

            flags |= sensed_with(scene->node->harness, flags);
            releasing |= flag_if(!condition_holds(condition, flags), flag);
        }
    }
    return releasing & ~flag_bit(FLAG_KEY_ON);
}

static void add_crossing(GString *text, const struct scene *scene, enum input input,
                         struct comparison comparison)
{
    static const char *const verbs[] = {[ABOVE] = "rises above",
                                        [AT_OR_ABOVE] = "rises to",
                                        [BELOW] = "falls below",
                                        [AT_OR_BELOW] = "falls to"};
    const struct input_info *info = &scene->profile->inputs[input];

    g_string_append_printf(text, "%s %s ", info->name, verbs[comparison.relation]);
    add_measure(text, info, scene->node->pages.in_use[comparison.threshold]);
}

static void add_change_of(GString *text, const struct scene *scene, unsigned flag)
{
    static const char *const subjects[FLAG_COUNT] = {
        [FLAG_ENGINE_RUNNING] = "the engine",     [FLAG_AC_REQUEST] = "the A/C request",
        [FLAG_CLUTCH_ON] = "the A/C clutch",      [FLAG_BLOWER_ON] = "the blower",
        [FLAG_ALDL_GROUNDED] = "the ALDL jumper", [FLAG_FAILSAFE] = "the failsafe",
    };
    const struct threshold_switch *threshold = switch_of(scene->profile, flag);
    bool set = has_flag(scene->status->flags, flag);

    if (threshold != NULL) {
        add_crossing(text, scene, threshold->input, set ? threshold->clears : threshold->sets);
        add_delay(text, calibrated_us(scene->node->pages.in_use,
                                      set ? threshold->clears_after : threshold->sets_after));
    } else {
        g_string_append_printf(text, "%s %s",
                               subjects[flag] != NULL ? subjects[flag]
                                                      : scene->vehicle->flag_names[flag],
                               set ? "goes off" : "comes on");
    }
}

/* Says so if the node acts on a value that it has not been sent. */
static void add_caveat(GString *text, const struct scene *scene, enum input input)
{
    const struct reading *reading = &scene->node->control.readings[input];
    struct instant instant = instant_at(scene->node->now_us);
    double value = reading_in_use(reading, &instant);

    if (reading_is_fresh(reading, &instant)) {
        return;
    }
    g_string_append_printf(text, " %s has no valid reading, so ", reading->info->name);
    if (input == INPUT_AC_PRESSURE && (scene->status->active_codes & dtc_bit(DTC_P0530)) != 0) {
        g_string_append(text, "it is assumed high while the clutch is on.");
    } else if (isinf(value)) {
        g_string_append_printf(text, "it is assumed %s.", value > 0 ? "high" : "low");
    } else {
        add_measure(text, reading->info,
                    isnan(value) ? scene->node->pages.in_use[CAL_ASSUMED_PRESSURE] : value);
        g_string_append(text,
                        isnan(value) ? " is assumed while the clutch is on." : " is assumed.");
    }
}

/* Ends the sentence with what would end the request. `inputs`, one a bit, it rests on besides. */
static void say_until(const struct scene *scene, GString *text, struct condition when,
                      unsigned inputs)
{
    flag_set releasing = releasing_flags(scene, when);
    const char *gap = " until ";

    for (unsigned flag = 0; flag < FLAG_COUNT; flag++) {
        if (has_flag(releasing, flag)) {
            const struct threshold_switch *threshold = switch_of(scene->profile, flag);

            g_string_append(text, gap);
            add_change_of(text, scene, flag);
            gap = ", or ";
            inputs |= threshold != NULL && !threshold->needs_fresh ? 1U << threshold->input : 0;
        }
    }
    g_string_append(text, releasing == 0 ? " until the key is off." : ".");
    for (enum input input = 0; input < scene->profile->input_count; input++) {
        if ((inputs >> input & 1U) != 0) {
            add_caveat(text, scene, input);
        }
    }
    say(scene, text);
}

static void explain_requests(const struct scene *scene)
{
    const struct profile *profile = scene->profile;

    for (size_t i = 0; i < profile->rule_count; i++) {
        const struct rule *rule = &profile->rules[i];

        if (has_reason(scene, rule->reason) && condition_holds(rule->when, scene->status->flags)) {
            GString *text = text_for(rule->reason);

            g_string_append(text, rule->level == FAN_HIGH ? " asks for high" : " asks for low");
            say_until(scene, text, rule->when, 0);
        }
    }
    for (size_t i = 0; i < profile->curve_count; i++) {
        const struct duty_curve *curve = &profile->curves[i];
        int duty_percent = scene->node->control.switches.curve_duties[i];

        if (duty_percent > 0 && has_reason(scene, curve->reason) &&
            condition_holds(curve->when, scene->status->flags)) {
            GString *text = text_for(curve->reason);

            g_string_append_printf(text, " asks for %d %%, and follows %s", duty_percent,
                                   profile->inputs[curve->input].name);
            say_until(scene, text, curve->when, 1U << curve->input);
        }
    }
}

static void explain_failsafe(const struct scene *scene)
{
    dtc_set codes = scene->status->active_codes & scene->profile->forcing_codes;
    GString *text = text_for(REASON_DTC);
    const char *gap = " holds it high while ";

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((codes & dtc_bit(dtc)) != 0) {
            g_string_append_printf(text, "%s%s", gap, scene->profile->dtcs[dtc].name);
            gap = " or ";
        }
    }
    say(scene, g_string_append(text, " is active."));
}

static void explain_timer(const struct scene *scene)
{
    bool after_run = has_reason(scene, REASON_AFTER_RUN);
    GString *text = text_for(after_run ? REASON_AFTER_RUN : REASON_MIN_ON);

    g_string_append_printf(text, " holds it for %s%.0f s more", after_run ? "at most " : "",
                           seconds_until(scene, scene->status->hold_until_us));
    for (size_t i = 0; after_run && i < scene->profile->after_run.end_count; i++) {
        const struct after_run_end *end = &scene->profile->after_run.ends[i];

        g_string_append(text, i == 0 ? ", or until " : " and ");
        add_crossing(text, scene, end->input, end->reached);
    }
    say(scene, g_string_append(text, "."));
}

/* Why the fan is not yet where it is asked to be. */
static void explain_lag(const struct scene *scene)
{
    const struct fan *fan = &scene->node->control.fan;
    int64_t stagger_until_us = fan->on_since_us + calibrated_us(fan->calibration, CAL_STAGGER_TIME);
    GString *text = g_string_new(NULL);

    if (fan->level == FAN_LOW && fan->asked_percent > fan->duty_percent &&
        stagger_until_us > scene->node->now_us) {
        g_string_printf(text,
                        "It starts on low, to spread the inrush current: %.0f s more "
                        "(stagger_time).",
                        seconds_until(scene, stagger_until_us));
    } else {
        g_string_printf(text, "The duty is on its ramp to %d %% (ramp_rate).", fan->asked_percent);
    }
    say(scene, text);
}

static json_t *reasons(struct scene scene)
{
    scene.lines = json_array();
    if (scene.node->unpowered) {
        say(&scene,
            g_string_new("The ECU has no power: it sends nothing, and its drivers are off."));
    }
    if (!scene.node->unpowered &&
        scene.node->control.fan.asked_percent != scene.node->control.fan.duty_percent) {
        explain_lag(&scene);
    }
    if (!scene.node->unpowered || !scene.profile->has_computer) {
        explain_requests(&scene);
    }
    if (scene.node->unpowered) {
        return scene.lines;
    }
    if (has_reason(&scene, REASON_DTC)) {
        explain_failsafe(&scene);
    }
    if (scene.node->control.fan.overridden) {
        say(&scene,
            g_string_new("A scan tool commands the fan, until it lets go or the key is off."));
    }
    if (scene.status->hold_until_us > scene.node->now_us) {
        explain_timer(&scene);
    }
    return scene.lines;
}

static void name_relays(const struct scene *scene, const char *opening, part_set relays)
{
    const struct circuit *circuit = &scene->profile->circuit;
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < circuit->part_count; i++) {
        if ((relays & part_bit(i)) != 0) {
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   circuit->parts[i].name);
        }
    }
    if (relays != 0) {
        say(scene, g_string_append_c(g_string_append(g_string_new(opening), names->str), '.'));
    }
}

/* It holds the wiring against a sound copy that is given the same commands. */
static json_t *disagreements(struct scene scene)
{
    const struct circuit_state *real = &scene.node->harness.circuit;
    g_autofree void *storage = g_malloc(circuit_storage_bytes(real->circuit));
    struct circuit_state sound;

    scene.lines = json_array();
    circuit_start(&sound, real->circuit, storage);
    circuit_calibrate(&sound, real->calibration);
    circuit_set_duty(&sound, real->duty_percent);
    sound.energised = real->energised; /* a relay may hold itself in */
    circuit_settle(&sound, real->flags);
    for (size_t i = 0; i < real->circuit->part_count; i++) {
        if (real->circuit->parts[i].kind == PART_MOTOR && !is_piece(&real->circuit->parts[i]) &&
            real->percent[i] != sound.percent[i]) {
            GString *text = g_string_new(real->circuit->parts[i].name);

            g_string_append_printf(text, " is at %d %%, and should be at %d %%.", real->percent[i],
                                   sound.percent[i]);
            say(&scene, text);
        }
    }
    name_relays(&scene, "Should be energised: ", sound.energised & ~real->energised);
    name_relays(&scene, "Should be released: ", real->energised & ~sound.energised);
    return scene.lines;
}

static json_t *outlook_of(const struct scene *scene, enum dtc dtc)
{
    if ((scene->status->active_codes & dtc_bit(dtc)) == 0) {
        return json_string(
            "Stays in memory until it is cleared, or ages out over many key cycles.");
    }
    struct healing healing =
        monitors_healing(&scene->node->control.monitors, dtc, scene->node->now_us);

    switch (healing.wait) {
    case WAITS_FOR_REPAIR:
        return json_string("Its fault is still there, so a clear will not last.");
    case WAITS_FOR_TIME:
        return json_sprintf("Its fault is gone. It heals in %.0f s.",
                            seconds_until(scene, healing.until_us));
    case WAITS_FOR_PAUSE:
        return json_sprintf("Its monitor rests for %.0f s more.",
                            seconds_until(scene, healing.until_us));
    default:
        return json_string("Waits for a clear or for key-off, even after a repair: the forced fan "
                           "could hide this fault.");
    }
}

json_t *explanation_json(const struct setup *setup, const struct node *node)
{
    const struct status *status = &node->control.status;
    const struct scene scene = {&setup->vehicle, &setup->node.profile, node, status, NULL};
    json_t *dtcs = json_object();

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if (((status->active_codes | status->stored_codes) & dtc_bit(dtc)) != 0) {
            json_object_set_new(dtcs, scene.profile->dtcs[dtc].name, outlook_of(&scene, dtc));
        }
    }
    return json_pack("{s:o, s:o, s:o}", "reasons", reasons(scene), "disagreements",
                     disagreements(scene), "dtcs", dtcs);
}
