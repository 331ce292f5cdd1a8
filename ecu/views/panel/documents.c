#include "views/panel/documents.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "setup/profile/faults.h"
#include "views/timeline.h"

/* Rounded, so that 96.3 is not 96.30000000000001; null for NAN. */
static json_t *json_measure(double value)
{
    return isfinite(value) ? json_real(round(value * 1000) / 1000) : json_null();
}

/* By signal: the names of the parts that the outputs of a role show, or else their labels. */
static json_t *outputs_of(const struct profile *profile, enum output_role role)
{
    json_t *names = json_object();

    for (size_t i = 0; i < output_count; i++) {
        const struct output_info *info = &output_infos[i];

        if (shows_part(profile, i, role)) {
            json_object_set_new(names, info->name,
                                json_text(profile->circuit.parts[profile->output_parts[i]].name));
        } else if (info->role == role && (role == SHOWS_REASON || is_indicator(info))) {
            json_object_set_new(names, info->name, json_text(info->label));
        }
    }
    return names;
}

static json_t *input_units(const struct profile *profile)
{
    json_t *units = json_object();

    for (size_t i = 0; i < profile->input_count; i++) {
        json_object_set_new(units, profile->inputs[i].name,
                            json_text(unit_symbol(profile->inputs[i].quantity)));
    }
    return units;
}

static json_t *switches(const struct setup *setup)
{
    const struct profile *profile = &setup->node.profile;
    json_t *list = json_array();

    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *item = &profile->switches[i];

        json_array_append_new(list, json_pack("{s:o, s:s, s:o, s:o}", "name",
                                              json_text(setup->vehicle.flag_names[item->flag]),
                                              "input", profile->inputs[item->input].name, "sets",
                                              json_measure(item->sets.threshold), "clears",
                                              json_measure(item->clears.threshold)));
    }
    return list;
}

static json_t *dtcs(const struct profile *profile)
{
    json_t *codes = json_object();

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((profile->watched_codes & dtc_bit(dtc)) != 0) {
            json_object_set_new(codes, profile->dtcs[dtc].name,
                                json_pack("{s:s, s:b}", "meaning", profile->dtcs[dtc].meaning,
                                          "forces_fan",
                                          (profile->forcing_codes & dtc_bit(dtc)) != 0));
        }
    }
    return codes;
}

static json_t *parts(const struct circuit *circuit)
{
    json_t *list = json_array();

    for (size_t i = 0; i < circuit->part_count; i++) {
        json_array_append_new(list, part_json(&circuit->parts[i]));
    }
    return list;
}

static json_t *control_ranges(void)
{
    json_t *ranges = json_object();

    for (size_t i = 0; i < CAR_CONTROL_COUNT; i++) {
        const struct car_control_info *info = &car_control_infos[i];

        json_object_set_new(ranges, info->name,
                            json_pack("{s:f, s:f}", "min", info->min, "max", info->max));
    }
    return ranges;
}

json_t *view_vehicle(const struct setup *setup, bool has_car)
{
    const struct profile *profile = &setup->node.profile;
    json_t *view = json_object();

    json_object_set_new(view, "profile", json_text(setup->vehicle.name));
    json_object_set_new(view, "title", json_text(setup->vehicle.title));
    json_object_set_new(view, "relays", outputs_of(profile, SHOWS_RELAY));
    json_object_set_new(view, "fans", outputs_of(profile, SHOWS_MOTOR));
    json_object_set_new(view, "reasons", outputs_of(profile, SHOWS_REASON));
    json_object_set_new(view, "indicators", outputs_of(profile, SHOWS_FLAG));
    json_object_set_new(view, "units", input_units(profile));
    json_object_set_new(view, "switches", switches(setup));
    json_object_set_new(view, "dtcs", dtcs(profile));
    json_object_set_new(view, "parts", parts(&profile->circuit));
    json_object_set_new(view, "controls", has_car ? control_ranges() : json_null());
    return view;
}

static const char *reading_state(const struct reading *reading, int64_t now_us)
{
    struct instant instant = instant_at(now_us);

    if (reading->heard_us == NEVER_US) {
        return "unseen";
    }
    if (reading_is_lost(reading, &instant)) {
        return "lost";
    }
    return reading->quality == SAMPLE_VALID ? "valid" : "invalid";
}

static json_t *inputs(const struct node *node)
{
    json_t *all = json_object();

    for (size_t i = 0; i < node->setup->profile.input_count; i++) {
        const struct reading *reading = &node->control.readings[i];

        json_object_set_new(all, reading->info->name,
                            json_pack("{s:o, s:s}", "value", json_measure(reading->value), "state",
                                      reading_state(reading, node->now_us)));
    }
    return all;
}

static json_t *fault_entry(const struct harness *harness, size_t index)
{
    const struct part *part = &harness->circuit.circuit->parts[index];
    enum fault_kind kind = harness->circuit.faults[index];
    bool injected = kind != FAULT_NONE;
    char how[64];

    snprintf(how, sizeof how, kind == FAULT_SKEW ? "%s %g" : "%s",
             fault_word(part->kind, injected ? kind : FAULT_OPEN), harness->coolant_skew_degc);
    return json_pack("{s:o, s:s, s:b}", "part", json_text(part->name), "fault", how, "injected",
                     injected);
}

/* Those that someone injected, and the fuses that a short has blown. */
static json_t *faults(const struct harness *harness)
{
    const struct circuit_state *state = &harness->circuit;
    json_t *list = json_array();

    for (size_t i = 0; i < state->circuit->part_count; i++) {
        if (state->faults[i] != FAULT_NONE || (state->blown & part_bit(i)) != 0) {
            json_array_append_new(list, fault_entry(harness, i));
        }
    }
    return list;
}

static json_t *car_state(const struct car *car, const struct drive *drive)
{
    struct phase_words words = drive_words(drive);
    json_t *controls = json_object();

    for (size_t i = 0; i < CAR_CONTROL_COUNT; i++) {
        json_object_set_new(controls, car_control_infos[i].name, json_measure(car->controls[i]));
    }
    return json_pack("{s:o, s:o, s:s, s:s, s:s}", "controls", controls, "true_coolant",
                     json_measure(car->coolant_degc), "phase", words.name, "title", words.title,
                     "story", words.story);
}

json_t *view_state(const struct bench *bench)
{
    const struct node *node = bench->node;
    json_t *view = status_json(&node->setup->profile, node->now_us, &node->control.status);

    json_object_set_new(view, "inputs", inputs(node));
    json_object_set_new(view, "faults", faults(&node->harness));
    json_object_set_new(
        view, "car", bench->script != NULL ? car_state(&bench->car, bench->script) : json_null());
    return view;
}
