#include "setup/profile/parse.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "setup/profile/curves.h"
#include "setup/profile/own_rows.h"
#include "setup/profile/profile_sections.h"
#include "setup/profile/rows.h"
#include "setup/profile/thresholds.h"
#include "setup/profile/wiring.h"

static void time_code(struct monitor_rules *monitors, enum dtc dtc, calibration_index lasts)
{
    monitors->timed_codes |= dtc_bit(dtc);
    monitors->lasts[dtc] = lasts;
}

/* The levels by which a control wire is judged keep their share of the battery's voltage. */
static bool apply_battery(struct profile_reader *reader)
{
    static const struct input_info batteries = {
        .name = "a battery", .quantity = QUANTITY_VOLTS, .valid_min = 6, .valid_max = 40};
    struct calibrations *all = reader->calibrations;
    const struct calibration *threshold = &all->items[CAL_CONTROL_THRESHOLD];
    bool is_default = threshold->line == 0 && !threshold->overridden;

    if (!limit_number(reader, CAL_BATTERY_VOLTAGE, &batteries)) {
        return false;
    }
    reader->profile->circuit.battery_index = CAL_BATTERY_VOLTAGE;
    reader->profile->monitors.threshold_is_default =
        calibration_add(all, QUANTITY_STATE, is_default);
    if (is_default) {
        calibration_assume(all, CAL_CONTROL_THRESHOLD, usual_control_threshold_volts(all->values));
    }
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        double *max_volts = &reader->vehicle->inputs[driver_infos[i].voltage].valid_max;

        *max_volts = round(in_step_with_battery(*max_volts, all->values[CAL_BATTERY_VOLTAGE]));
    }
    return true;
}

static bool apply_common_calibrations(struct profile_reader *reader)
{
    struct monitor_rules *monitors = &reader->profile->monitors;
    char overheat[] = "CoolantTemp > overheat_on until <= overheat_off";

    for (size_t i = 0; i < CAL_COMMON_COUNT; i++) {
        reader->calibrations->items[i].used = true;
    }
    time_code(monitors, DTC_P0217, CAL_OVERHEAT_TIME);
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        time_code(monitors, driver_infos[i].dtc, CAL_CONTROL_FAULT_TIME);
    }
    return apply_battery(reader) && read_switch(reader, overheat, &monitors->overheat);
}

/* A key that nothing uses is most likely a misspelt one, whose default would silently apply. */
static bool check_all_used(struct profile_reader *reader)
{
    const struct calibrations *all = reader->calibrations;

    for (size_t i = 0; i < all->key_count; i++) {
        if (all->items[i].used) {
            continue;
        }
        struct nearest nearest = nearest_to(all->items[i].key);

        for (size_t other = 0; other < all->key_count; other++) {
            if (all->items[other].used) {
                nearest_offer(&nearest, all->items[other].key);
            }
        }
        reader->line = all->items[i].line;
        return fail(reader->problem, "nothing uses the key %s%s", nearest.typed,
                    nearest_hint(&nearest));
    }
    return true;
}

static dtc_set codes_to_watch(const struct profile *profile)
{
    const struct input_dtcs *dtcs = profile->input_dtcs;
    dtc_set codes = dtc_bit(DTC_P0217) | profile->monitors.own_codes;

    for (size_t input = 0; input < profile->input_count; input++) {
        codes |= dtcs[input].all;
    }
    /* A vehicle that has no use for speed or for A/C does not miss them. */
    if (!profile_uses_input(profile, INPUT_VEHICLE_SPEED)) {
        codes &= ~dtcs[INPUT_VEHICLE_SPEED].all;
    }
    if (!profile_uses_input(profile, INPUT_AC_PRESSURE)) {
        codes &= ~(dtcs[INPUT_AC_PRESSURE].all | dtcs[INPUT_AC_REQUEST].all);
    }
    for (unsigned i = 0; i < DRIVER_COUNT; i++) {
        codes |= profile->drivers[i] != NO_PART ? dtc_bit(driver_infos[i].dtc) : 0;
    }
    return codes;
}

/* Tries the wiring with the key on and the fan forced, and refuses it if that blows a fuse. */
static bool try_forcing(struct profile_reader *reader, bool *fan_turns)
{
    const struct profile *profile = reader->profile;
    g_autofree void *storage = g_malloc(circuit_storage_bytes(&profile->circuit));
    struct wiring_trial trial =
        try_wiring(&profile->circuit, profile->calibration, FORCED_FLAGS, storage);

    for (size_t i = 0; i < profile->circuit.part_count; i++) {
        if ((trial.blown & part_bit(i)) != 0) {
            reader->line = reader->part_lines[i];
            return fail(reader->problem, "%s blows with no fault; put a load between it and ground",
                        profile->circuit.parts[i].name);
        }
    }
    *fan_turns = trial.fan_turns;
    reader->profile->has_computer =
        (trial.watched_flags & (flag_bit(FLAG_FAN_ON) | flag_bit(FLAG_FAN_HIGH))) != 0;
    return true;
}

static bool check_low_after_run(struct profile_reader *reader)
{
    const struct profile *profile = reader->profile;
    g_autofree void *storage = g_malloc(circuit_storage_bytes(&profile->circuit));
    struct wiring_trial trial =
        try_wiring(&profile->circuit, profile->calibration, flag_bit(FLAG_FAN_ON), storage);

    reader->line = reader->after_run_level_line;
    return (trial.fan_turns && has_flag(trial.watched_flags, FLAG_FAN_HIGH)) ||
           fail(reader->problem, "a low after-run needs a driver \"when fan_on\" that turns a fan "
                                 "with the key off, and another \"when fan_high\"");
}

static bool derive_abilities(struct profile_reader *reader)
{
    struct profile *profile = reader->profile;
    bool fan_turns = false;

    if (!try_forcing(reader, &fan_turns) ||
        (profile->after_run.runs_low && !check_low_after_run(reader))) {
        return false;
    }
    profile->watched_codes = codes_to_watch(profile);
    profile->commanded_levels = fan_turns ? 1 << FAN_OFF | 1 << FAN_HIGH : 0;
    profile->commanded_levels |= has_pwm(profile) || profile->after_run.runs_low ? 1 << FAN_LOW : 0;
    for (size_t i = 0; i < profile->rule_count; i++) {
        if (profile->has_computer && profile->rules[i].level == FAN_LOW) {
            profile->commanded_levels |= 1 << FAN_LOW;
        }
    }
    return true;
}

static bool check_failsafe(struct profile_reader *reader, const struct ini_entry *entry)
{
    const struct profile *profile = reader->profile;

    reader->line = entry != NULL ? entry->line : 0;
    if (entry == NULL) {
        return fail(reader->problem,
                    "a profile needs [failsafe], with \"codes = none\" or the codes "
                    "that force the fan; \"fanecu show NAME\" prints one to start from");
    }
    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((profile->forcing_codes & ~profile->watched_codes & dtc_bit(dtc)) != 0) {
            return fail(reader->problem,
                        "this vehicle has nothing that could set %s (%s); remove it",
                        profile->dtcs[dtc].name, profile->dtcs[dtc].meaning);
        }
    }
    return profile->forcing_codes == 0 || can_command(profile, FAN_HIGH) ||
           fail(reader->problem, "the failsafe cannot turn any fan; the wiring needs a driver "
                                 "\"when fan_on\" or a switch \"when fan_forced\" that does");
}

static bool check_rules(struct profile_reader *reader, const struct ini_file *file)
{
    const struct profile *profile = reader->profile;
    const struct ini_entry *rule = first_entry(file, "high");

    rule = rule != NULL ? rule : first_entry(file, "low");
    rule = rule != NULL ? rule : first_entry(file, "curves");
    if (rule == NULL || profile->output_parts[OUTPUT_FAN1_SPEED] != NO_PART) {
        return true;
    }
    reader->line = rule->line;
    return fail(reader->problem,
                "there is no fan for this rule; add a motor \"as Fan1\" to [wiring]");
}

static bool check_timers(struct profile_reader *reader, const struct ini_entry *after_run)
{
    const struct profile *profile = reader->profile;
    struct calibrations *all = reader->calibrations;
    const struct {
        calibration_index key;
        bool can_work;
        const char *needs;
    } timers[] = {
        {CAL_MIN_ON_TIME, profile->has_computer, "a driver \"when fan_on\""},
        {CAL_STAGGER_TIME, can_command(profile, FAN_LOW), "drivers and a [low] rule"},
        {CAL_AFTER_RUN_TIME, profile->has_computer && profile->after_run.start_count > 0,
         "a driver \"when fan_on\" and a line \"when\" in [after_run]"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++) {
        calibration_index key = timers[i].key;

        if (timers[i].can_work) {
            continue;
        }
        all->items[key].needs = timers[i].needs;
        all->limits[key].max = 0;
        if (all->values[key] > 0) {
            fail_calibration(all, all->values,
                             (struct calibration_error){CALIBRATION_OUT_OF_LIMITS, key, key},
                             reader->problem);
            return blame_calibration(reader, key);
        }
    }
    if (after_run != NULL && all->items[CAL_AFTER_RUN_TIME].line == 0) {
        reader->line = after_run->line;
        return fail(reader->problem, "say how long it lasts: add after_run_time to [calibration]");
    }
    return true;
}

static void name_vehicle(struct vehicle *vehicle, const char *file_name, const char *text)
{
    g_autofree char *base_name = g_path_get_basename(file_name);
    char *name = vehicle->name;

    g_strlcpy(name, base_name, sizeof vehicle->name);
    char *ending = strrchr(name, '.');

    if (ending != NULL && strcasecmp(ending, ".ini") == 0) {
        *ending = '\0';
    }
    text += strspn(text, " \t\n");
    const char *title = *text == ';' || *text == '#' ? text + strspn(text, ";# \t") : name;

    g_strlcpy(vehicle->title, title, MIN(strcspn(title, "\n") + 1, sizeof vehicle->title));
    trim(vehicle->title);
}

static bool read_profile(struct profile_reader *reader, const struct ini_file *file,
                         struct text_list overrides)
{
    const struct ini_entry *curve = first_entry(file, "curves");

    calibrations_init(reader->calibrations, curve != NULL);
    return read_sections(reader, file, overrides) && wiring_finish(reader) &&
           apply_common_calibrations(reader) && derive_abilities(reader) &&
           apply_duties(reader, curve != NULL ? curve->line : 0) && check_all_used(reader) &&
           check_own_inputs_used(reader) && check_rules(reader, file) &&
           check_failsafe(reader, first_entry(file, "failsafe")) &&
           check_timers(reader, first_entry(file, "after_run"));
}

bool vehicle_parse(const char *file_name, const char *text, struct text_list overrides,
                   struct vehicle *vehicle, struct profile *profile, struct problem *problem)
{
    struct profile_reader reader = {.vehicle = vehicle,
                                    .profile = profile,
                                    .calibrations = &vehicle->calibrations,
                                    .problem = problem};
    struct ini_file file;

    *vehicle = (struct vehicle){.file_name = g_intern_string(file_name), .text = g_strdup(text)};
    *profile = (struct profile){
        .calibration = vehicle->calibrations.values,
        .key_limits = vehicle->calibrations.limits,
        .inputs = vehicle->inputs,
        .input_dtcs = vehicle->input_dtcs,
        .switches = vehicle->switches,
        .senses = vehicle->senses,
        .rules = vehicle->rules,
        .curves = vehicle->curves,
        .circuit.calibration = vehicle->calibrations.values,
        .after_run = {.starts = vehicle->after_run_starts, .ends = vehicle->after_run_ends},
    };
    name_vehicle(vehicle, file_name, text);
    name_builtin_flags(&reader);
    wiring_start(&reader);
    rows_start(vehicle, profile);

    bool done = ini_read(file_name, text, &file, problem);

    reader.text = file.text;
    if (done && !read_profile(&reader, &file, overrides)) {
        done = reader.line != NOT_IN_FILE && fail_in(problem, file_name, reader.line);
    }
    ini_free(&file);
    profile->calibration_count = vehicle->calibrations.count;
    profile->key_count = vehicle->calibrations.key_count;
    return done;
}

void vehicle_free(struct vehicle *vehicle)
{
    g_clear_pointer(&vehicle->text, g_free);
    g_clear_pointer(&vehicle->parts, g_array_unref);
    g_clear_pointer(&vehicle->net_names, g_ptr_array_unref);
    g_clear_pointer(&vehicle->names, g_string_chunk_free);
}
