#include "views/panel/documents.h"

#include <math.h>

#include "base/escape.h"
#include "bench/faults_in_force.h"
#include "core/wiring/meter.h"
#include "views/panel/calibrations.h"
#include "views/panel/explanation.h"
#include "views/program_timeline.h"
#include "views/timeline.h"

#define DROPPING_RESISTOR_OHMS_MAX 50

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

static json_t *sent_by_hand(const struct bench *bench)
{
    const struct profile *profile = &bench->setup->node.profile;
    json_t *values = json_object();

    for (size_t i = 0; i < profile->input_count; i++) {
        if ((bench->withheld_inputs >> i & 1U) != 0 && !isnan(bench->restbus.tx.values[i])) {
            json_object_set_new(values, profile->inputs[i].name,
                                json_real(bench->restbus.tx.values[i]));
        }
    }
    return values;
}

static json_t *faults(const struct bench *bench)
{
    const struct node_setup *node = &bench->setup->node;
    g_autoptr(GArray) in_force = faults_in_force(bench);
    json_t *list = json_array();

    for (size_t i = 0; i < in_force->len; i++) {
        const struct fault_in_force *each = &g_array_index(in_force, struct fault_in_force, i);
        g_autofree char *how = fault_text(node, &each->fault);

        json_array_append_new(list, json_pack("{s:o, s:s, s:b}", "part", json_text(each->name),
                                              "fault", how, "injected", each->injected));
    }
    return list;
}

static json_t *part_names(const struct circuit *circuit, part_set parts)
{
    json_t *names = json_array();

    for (size_t i = 0; i < circuit->part_count; i++) {
        if ((parts & part_bit(i)) != 0) {
            json_array_append_new(names, json_text(circuit->parts[i].name));
        }
    }
    return names;
}

/* What would still carry current if the coils and pull-ups drew none. */
static part_set fan_path(struct circuit_state state)
{
    for (size_t i = 0; i < state.circuit->part_count; i++) {
        const struct part *part = &state.circuit->parts[i];

        bool drops_for_a_fan = part->ohms_index != 0 &&
                               state.calibration[part->ohms_index] < DROPPING_RESISTOR_OHMS_MAX;

        if (part->kind == PART_COIL || (part->kind == PART_RESISTOR && !drops_for_a_fan)) {
            state.faults[i] = FAULT_OPEN;
        }
    }
    return circuit_carrying(&state);
}

static json_t *jumpers(const struct circuit_state *state)
{
    json_t *list = json_array();

    for (const struct jumper *jumper = state->jumpers;
         jumper < state->jumpers + state->jumper_count; jumper++) {
        json_array_append_new(list,
                              json_pack("{s:o, s:o, s:b}", "from",
                                        json_text(state->circuit->net_names[jumper->from]), "to",
                                        json_text(state->circuit->net_names[jumper->to]), "blown",
                                        jumper->blown));
    }
    return list;
}

static json_t *circuit_json(const struct circuit_state *state)
{
    const struct circuit *circuit = state->circuit;
    json_t *volts = json_object();
    part_set closed = 0;
    part_set unplugged = 0;

    for (size_t net = 0; net < circuit->net_count; net++) {
        g_autofree char *name = g_strdup(circuit->net_names[net]);

        defuse_for_terminal(name); /* as the diagram has it */
        json_object_set_new(volts, name, json_measure(state->volts[net]));
    }
    for (uint8_t i = 0; i < circuit->part_count; i++) {
        const struct part *part = &circuit->parts[i];
        bool switches = is_contact(part) || part->kind == PART_SWITCH || part->kind == PART_DRIVER;

        closed |= switches && meter_continuity_across(state, i) ? part_bit(i) : 0;
        unplugged |= (state->unplugged >> (is_piece(part) ? part->whole : i) & 1) << i;
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "volts", volts, "closed",
                     part_names(circuit, closed), "carrying",
                     part_names(circuit, circuit_carrying(state)), "fan_path",
                     part_names(circuit, fan_path(*state)), "unplugged",
                     part_names(circuit, unplugged), "jumpers", jumpers(state));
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

static json_t *node_state(const struct bench *bench)
{
    const struct node *node = bench->node;
    json_t *view = status_json(&node->setup->profile, node->now_us, &node->control.status);

    json_object_set_new(view, "inputs", inputs(node));
    json_object_set_new(view, "calibrated", calibrated_json(bench));
    json_object_set_new(view, "circuit", circuit_json(&node->harness.circuit));
    json_object_set_new(view, "explanation", explanation_json(bench->setup, node));
    return view;
}

json_t *view_state(const struct bench *bench)
{
    json_t *view = bench->node != NULL
                       ? node_state(bench)
                       : seen_outputs_json(bench, bench->now_us, &bench->monitor.seen);

    json_object_set_new(view, "faults", faults(bench));
    json_object_set_new(view, "sent", sent_by_hand(bench));
    json_object_set_new(
        view, "car", bench->script != NULL ? car_state(&bench->car, bench->script) : json_null());
    return view;
}
