#include "views/panel/documents.h"

#include <math.h>

#include "base/escape.h"
#include "base/units.h"
#include "setup/map/message_fault.h"
#include "setup/node_fault.h"
#include "setup/profile/faults.h"
#include "views/panel/calibrations.h"

json_t *json_measure(double value)
{
    return json_real_or_null(round(value * 1000) / 1000);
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

static json_t *key_of(const struct setup *setup, struct comparison comparison)
{
    const struct calibrations *all = &setup->vehicle.calibrations;

    return comparison.threshold < all->key_count ? json_text(all->items[comparison.threshold].key)
                                                 : json_null();
}

static json_t *switches(const struct setup *setup, const double *calibration)
{
    const struct profile *profile = &setup->node.profile;
    json_t *list = json_array();

    for (size_t i = 0; i < profile->switch_count; i++) {
        const struct threshold_switch *item = &profile->switches[i];

        json_array_append_new(
            list, json_pack("{s:o, s:s, s:o, s:o, s:o, s:o}", "name",
                            json_text(setup->vehicle.flag_names[item->flag]), "input",
                            profile->inputs[item->input].name, "sets",
                            json_measure(calibration[item->sets.threshold]), "clears",
                            json_measure(calibration[item->clears.threshold]), "sets_key",
                            key_of(setup, item->sets), "clears_key", key_of(setup, item->clears)));
    }
    return list;
}

static json_t *curves(const struct profile *profile, const double *calibration)
{
    json_t *list = json_array();

    for (size_t i = 0; i < profile->curve_count; i++) {
        const struct duty_curve *curve = &profile->curves[i];
        json_t *points = json_array();

        for (size_t point = 0; point < curve->point_count; point++) {
            json_array_append_new(
                points, json_pack("{s:o, s:o}", "value",
                                  json_measure(calibration[curve->points[point].value]), "duty",
                                  json_measure(calibration[curve->points[point].duty])));
        }
        json_array_append_new(
            list,
            json_pack("{s:s, s:o}", "input", profile->inputs[curve->input].name, "points", points));
    }
    return list;
}

static json_t *dtcs(const struct profile *profile)
{
    json_t *codes = json_object();

    for (enum dtc dtc = 0; dtc < DTCS_MAX; dtc++) {
        if ((profile->watched_codes & dtc_bit(dtc)) != 0) {
            json_object_set_new(codes, profile->dtcs[dtc].name,
                                json_pack("{s:o, s:b}", "meaning",
                                          json_text(profile->dtcs[dtc].meaning), "forces_fan",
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

/* What else can be given a fault: the ECU, and each message that we send. */
static json_t *other_targets(const struct node_setup *node)
{
    const struct fault unpowered = {.target = TARGET_ECU, .kind = FAULT_OPEN};
    json_t *list = json_pack("[{s:s, s:s, s:[s]}]", "name", fault_target_name(node, &unpowered),
                             "kind", "ECU", "faults", node_fault_word(node, &unpowered));

    for (size_t i = 0; i < node->table.message_count; i++) {
        const struct com_message *message = &node->table.messages[i];

        if (table_message_named(&node->table, message->name) != i) {
            continue;
        }
        json_t *faults = json_array();

        for (enum tx_fault fault = TX_SILENT; fault <= TX_SHORT; fault++) {
            if (message_can_have(message, fault)) {
                json_array_append_new(faults, json_string(tx_fault_words[fault]));
            }
        }
        json_array_append_new(
            list, json_pack("{s:o, s:s, s:o}", "name", json_text(message->name), "kind",
                            message->transmitter == SENT_BY_NODE ? "message" : "restbus message",
                            "faults", faults));
    }
    return list;
}

/* Unless its signal can say "no reading", an input stops only with its whole frame. */
static json_t *stops_with(const struct node_setup *node, enum input input)
{
    struct table_row row = input_row(&node->table, input);
    json_t *names = json_array();

    for (enum input other = 0; other < node->profile.input_count; other++) {
        if (other != input && row.signal->no_reading.count == 0 &&
            input_row(&node->table, other).message == row.message) {
            json_array_append_new(names, json_text(node->profile.inputs[other].name));
        }
    }
    return names;
}

static bool is_wire_of_missing_driver(const struct profile *profile, enum input input)
{
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        if (driver_infos[i].voltage == input) {
            return profile->drivers[i] == NO_PART;
        }
    }
    return false;
}

/* The inputs that have a signal, except those that a simulated car works out. */
static json_t *sendable_inputs(const struct bench *bench)
{
    const struct node_setup *node = &bench->setup->node;
    json_t *all = json_object();

    for (enum input input = 0; input < node->profile.input_count; input++) {
        const struct input_info *info = &node->profile.inputs[input];

        if (input_row(&node->table, input).signal != NULL &&
            !is_wire_of_missing_driver(&node->profile, input) &&
            (bench->script == NULL || input >= builtin_input_count ||
             isnan(car_input(&bench->car, input)))) {
            json_object_set_new(
                all, info->name,
                json_pack("{s:o, s:o, s:o, s:o}", "min", json_measure(info->valid_min), "max",
                          json_measure(info->valid_max), "fallback", json_measure(info->fallback),
                          "stops_with", stops_with(node, input)));
        }
    }
    return all;
}

json_t *view_vehicle(const struct bench *bench)
{
    const struct setup *setup = bench->setup;
    const struct profile *profile = &setup->node.profile;
    json_t *view = json_object();

    json_object_set_new(view, "profile", json_text(setup->vehicle.name));
    json_object_set_new(view, "title", json_text(setup->vehicle.title));
    json_object_set_new(view, "relays", outputs_of(profile, SHOWS_RELAY));
    json_object_set_new(view, "fans", outputs_of(profile, SHOWS_MOTOR));
    json_object_set_new(view, "reasons", outputs_of(profile, SHOWS_REASON));
    json_object_set_new(view, "indicators", outputs_of(profile, SHOWS_FLAG));
    json_object_set_new(view, "units", input_units(profile));
    json_object_set_new(view, "switches", switches(setup, bench->node->pages.in_use));
    json_object_set_new(view, "curves", curves(profile, bench->node->pages.in_use));
    json_object_set_new(view, "calibrations", calibrations_json(bench));
    json_object_set_new(view, "dtcs", dtcs(profile));
    json_object_set_new(view, "parts", parts(&profile->circuit));
    json_object_set_new(view, "controls", bench->script != NULL ? control_ranges() : json_null());
    json_object_set_new(view, "other_targets", other_targets(&setup->node));
    json_object_set_new(view, "sendable", sendable_inputs(bench));
    json_object_set_new(view, "speed", json_real(bench->port->request.speed));
    json_object_set_new(view, "stepped", json_boolean(bench->port->request.stepped));
    return view;
}
