#include "scenario/steps.h"

#include <math.h>

#include "base/names.h"
#include "bench/car.h"
#include "formats/log/candump.h"
#include "scenario/conditions.h"
#include "scenario/signals.h"
#include "scenario/values.h"
#include "setup/node_fault.h"
#include "setup/profile/rows.h"

#define KEY_CYCLE_US US_PER_S

static const struct com_signal *signal_of(const struct step_reader *reader, size_t slot)
{
    return table_find(reader->restbus.table, SENT_BY_RESTBUS, slot).signal;
}

static const struct input_info *info_of(const struct step_reader *reader, enum input input)
{
    return &reader->setup->node.profile.inputs[input];
}

static bool need_signal(const struct step_reader *reader, enum input input, struct problem *problem)
{
    return signal_of(reader, input) != NULL ||
           fail(problem, "no signal feeds %s, so it cannot be sent; bind one with --input or --map",
                info_of(reader, input)->name);
}

/* An input, or MESSAGE.SIGNAL. */
static bool take_input(struct step_reader *reader, struct lexer *lexer, struct stimulus *stimulus)
{
    struct lexer_text name;
    enum input input;
    bool is_signal = is_at_signal(lexer);

    if (!lexer_take_word(lexer, "an input", &name)) {
        return false;
    }
    if (is_signal) {
        stimulus->target = TARGET_SIGNAL;
        stimulus->path = g_strdup(name.text);
        return restbus_table_slot(reader->table, &reader->restbus, name.text, &stimulus->which,
                                  lexer->problem);
    }
    if (!find_input(&reader->setup->node.profile, name.text, &input, lexer->problem)) {
        return false;
    }
    stimulus->which = input;
    return need_signal(reader, input, lexer->problem);
}

static bool take_value(const struct step_reader *reader, struct lexer *lexer,
                       struct stimulus *stimulus)
{
    return stimulus->target == TARGET_SIGNAL
               ? take_signal_value(reader, lexer, stimulus->path, &stimulus->value)
               : take_input_value(lexer, &reader->setup->node, stimulus->which, &stimulus->value);
}

static bool take_car_target(struct lexer *lexer, struct stimulus *stimulus)
{
    if (lexer_take(lexer, "coolant")) {
        stimulus->target = TARGET_CAR_COOLANT;
        return true;
    }
    for (unsigned control = 0; control < CAR_CONTROL_COUNT; control++) {
        if (control != CAR_KEY && lexer_take(lexer, car_control_infos[control].name)) {
            stimulus->target = TARGET_CAR_CONTROL;
            stimulus->which = control;
            return true;
        }
    }
    return lexer_lacks(lexer, "speed, load, ac, ambient or coolant");
}

static bool read_setting(struct step_reader *reader, struct lexer *lexer, struct stimulus *stimulus)
{
    if (lexer_take(lexer, "car")) {
        return need_car(reader, lexer->problem) && take_car_target(lexer, stimulus) &&
               lexer_need(lexer, "=") && take_car_value(lexer, stimulus);
    }
    if (!take_input(reader, lexer, stimulus) || !lexer_need(lexer, "=") ||
        !take_value(reader, lexer, stimulus)) {
        return false;
    }
    restbus_set(&reader->restbus, stimulus->which, stimulus->value, 0);
    return true;
}

static bool take_input_being_sent(struct step_reader *reader, struct lexer *lexer,
                                  struct stimulus *stimulus)
{
    if (!take_input(reader, lexer, stimulus)) {
        return false;
    }
    g_autofree char *name = restbus_table_name(reader->table, stimulus->which);

    return !isnan(reader->restbus.values[stimulus->which]) ||
           fail(lexer->problem, "%s is not being sent at this point; set it first", name);
}

static bool read_ramp_goal(struct step_reader *reader, struct lexer *lexer,
                           struct stimulus *stimulus)
{
    if (!take_input_being_sent(reader, lexer, stimulus)) {
        return false;
    }
    enum input input = stimulus->which;

    if (stimulus->target == TARGET_INPUT && info_of(reader, input)->quantity == QUANTITY_STATE) {
        return fail(lexer->problem, "%s has no values in between, so it cannot ramp; set it",
                    info_of(reader, input)->name);
    }
    return lexer_need(lexer, "to") && take_value(reader, lexer, stimulus);
}

static bool read_stopped_input(struct step_reader *reader, struct lexer *lexer,
                               struct stimulus *stimulus)
{
    if (!take_input_being_sent(reader, lexer, stimulus)) {
        return false;
    }
    tx_stop(&reader->restbus, stimulus->which);
    return true;
}

static bool is_named_twice(const struct step *step, const struct stimulus *last)
{
    for (size_t i = 0; i < step->stimuli->len; i++) {
        if (stimulus_at(step, i)->target == last->target &&
            stimulus_at(step, i)->which == last->which) {
            return true;
        }
    }
    return false;
}

static bool read_stimuli(struct step_reader *reader, struct lexer *lexer, struct step *step,
                         bool (*read_one)(struct step_reader *, struct lexer *, struct stimulus *))
{
    do {
        struct stimulus stimulus = {0};
        bool read = read_one(reader, lexer, &stimulus) &&
                    (!is_named_twice(step, &stimulus) ||
                     fail(lexer->problem, "this line gives one thing two values; keep one"));

        g_array_append_val(step->stimuli, stimulus);
        if (!read) {
            return false;
        }
    } while (lexer_take(lexer, "and"));
    return true;
}

static bool read_set(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    return read_stimuli(reader, lexer, step, read_setting);
}

static bool read_ramp(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    return read_stimuli(reader, lexer, step, read_ramp_goal) && lexer_need(lexer, "over") &&
           take_duration(lexer, &step->duration_us) &&
           (!lexer_take(lexer, "expecting") || read_conditions(reader, lexer, step));
}

static bool read_stop(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    if (!read_stimuli(reader, lexer, step, read_stopped_input)) {
        return false;
    }
    for (size_t i = 0; i < step->stimuli->len; i++) {
        size_t slot = stimulus_at(step, i)->which;
        size_t companion = tx_companion(&reader->restbus, slot);

        if (companion != SLOTS_MAX && signal_of(reader, slot)->no_reading.count == 0) {
            g_autofree char *name = restbus_table_name(reader->table, slot);
            g_autofree char *other = restbus_table_name(reader->table, companion);

            return fail(lexer->problem, "%s shares its frame with %s; stop both in this line", name,
                        other);
        }
    }
    return true;
}

static bool read_send(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text frame;

    (void)reader;
    return lexer_take_word(lexer, "a frame", &frame) &&
           candump_parse_frame(frame.text, &step->frame, lexer->problem) &&
           (step->frame.type != FRAME_ERROR ||
            fail(lexer->problem, "an error frame cannot be sent; an ID ends at 1FFFFFFF"));
}

static bool read_key(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    const struct com_signal *signal = signal_of(reader, INPUT_IGNITION);

    if (lexer_take(lexer, "off")) {
        step->kind = STEP_KEY_OFF;
    } else if (lexer_take(lexer, "cycle")) {
        step->kind = STEP_KEY_CYCLE;
        step->duration_us = KEY_CYCLE_US;
    } else if (!lexer_take(lexer, "on")) {
        return lexer_lacks(lexer, "off, on or cycle");
    }
    if (!need_signal(reader, INPUT_IGNITION, lexer->problem)) {
        return false;
    }
    tx_set(&reader->restbus, INPUT_IGNITION, IGNITION_RUN, 0);
    return (com_signal_holds(signal, IGNITION_OFF, true) &&
            com_signal_holds(signal, IGNITION_RUN, true)) ||
           fail(lexer->problem, "the signal of Ignition cannot carry both off and run; "
                                "translate its values in a map");
}

static bool read_drive(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct car car;

    (void)step;
    car_start(&car, &reader->setup->node.profile);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        if (!isnan(car_input(&car, input))) {
            tx_set(&reader->restbus, input, car_input(&car, input), 0);
        }
    }
    reader->driving = true;
    return need_output(reader, OUTPUT_FAN1_SPEED, lexer->problem);
}

static bool read_wait(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    (void)reader;
    return take_duration(lexer, &step->duration_us);
}

static bool read_expect(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    if (!read_conditions(reader, lexer, step)) {
        return false;
    }
    if (lexer_is_at(lexer, "within")) {
        step->kind = STEP_EXPECT_WITHIN;
    }
    return !lexer_take(lexer, "within for") || take_duration(lexer, &step->duration_us);
}

static bool read_request(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    step->query = g_new0(struct query, 1);
    return read_query(&reader->setup->node.diag, lexer, step->query);
}

static bool read_part(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    return need_own_node(reader, "work on the wiring", lexer->problem) &&
           take_part(reader, lexer, &step->fault.part);
}

static bool take_fault(struct step_reader *reader, struct lexer *lexer, const char *name,
                       const char *how, struct step *step)
{
    const struct node_setup *node = &reader->table->node;

    if (!parse_node_fault(node, name, how, &step->fault, lexer->problem)) {
        return false;
    }
    step->kind = step_kind_for(node, &step->fault);
    return step->kind == STEP_RESTBUS_FAULT || need_own_node(reader, "this fault", lexer->problem);
}

static bool read_fault(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text name;
    struct lexer_text how;

    return lexer_take_text(lexer, "a part", "", &name) && lexer_need(lexer, "=") &&
           lexer_take_text(lexer, "a fault", CLAUSE_WORDS, &how) &&
           take_fault(reader, lexer, name.text, how.text, step);
}

static bool read_repair(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text name;

    return lexer_take_text(lexer, "a part", CLAUSE_WORDS, &name) &&
           take_fault(reader, lexer, name.text, "ok", step);
}

static bool read_jumper(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct jumper *jumper = &step->jumper;
    uint8_t count = reader->circuit.jumper_count;
    bool fits = step->kind == STEP_JUMPER;

    if (!need_own_node(reader, "a jumper", lexer->problem) ||
        (!fits && !lexer_need(lexer, "jumper")) ||
        !take_net(reader, lexer, "to and", &jumper->from) || !lexer_need(lexer, "to") ||
        !take_net(reader, lexer, CLAUSE_WORDS, &jumper->to)) {
        return false;
    }
    if (jumper->from == jumper->to) {
        return fail(lexer->problem, "a jumper joins two different points");
    }
    if (!circuit_set_jumper(&reader->circuit, jumper->from, jumper->to, fits)) {
        return fail(lexer->problem,
                    "all %d jumpers are in use; take one off with: remove jumper POINT to POINT",
                    JUMPERS_MAX);
    }
    return fits || reader->circuit.jumper_count < count ||
           fail(lexer->problem, "there is no jumper between these two points");
}

static bool read_clear(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    static const struct query clear_all = {.request = {{0x14, 0xFF, 0xFF, 0xFF}, 4},
                                           .reply = {{0x54}, 1}};

    if (!lexer_take(lexer, "DTCs") && !lexer_need(lexer, "codes")) {
        return false;
    }
    if (reader->on_bus) {
        step->kind = STEP_REQUEST;
        step->query = g_memdup2(&clear_all, sizeof clear_all);
        step->query->reply_text = g_strdup("54, in answer to 14 FF FF FF");
    }
    return !reader->on_bus || reader->setup->node.diag.enabled ||
           fail(lexer->problem,
                "on a bus, codes are cleared by UDS, which is turned off; leave out --no-diag");
}

static const struct verb {
    const char *word;
    enum step_kind kind;
    bool (*read)(struct step_reader *reader, struct lexer *lexer, struct step *step);
    const char *form;
} verbs[] = {
    {"set", STEP_SET, read_set, "set INPUT = VALUE [and INPUT = VALUE]"},
    {"ramp", STEP_RAMP, read_ramp, "ramp INPUT to VALUE over TIME [expecting CONDITION]"},
    {"stop", STEP_STOP, read_stop, "stop INPUT [and INPUT]"},
    {"send", STEP_SEND, read_send, "send ID#DATA"},
    {"key", STEP_KEY_ON, read_key, "key off, key on, or key cycle"},
    {"drive", STEP_DRIVE, read_drive, "drive, alone on its line"},
    {"wait", STEP_WAIT, read_wait, "wait TIME"},
    {"expect", STEP_EXPECT, read_expect,
     "expect OUTPUT = VALUE [and CONDITION] [within TIME | for TIME]"},
    {"request", STEP_REQUEST, read_request,
     "request BYTES [to ID] expecting BYTES, or: expecting no reply"},
    {"fault", STEP_FAULT, read_fault, "fault PART = FAULT"},
    {"repair", STEP_FAULT, read_repair, "repair PART"},
    {"unplug", STEP_UNPLUG, read_part, "unplug PART"},
    {"plug", STEP_PLUG, read_part, "plug PART"},
    {"jumper", STEP_JUMPER, read_jumper, "jumper POINT to POINT"},
    {"remove", STEP_REMOVE_JUMPER, read_jumper, "remove jumper POINT to POINT"},
    {"clear", STEP_CLEAR_CODES, read_clear, "clear codes"},
};

static bool refuse_verb(struct lexer *lexer)
{
    struct lexer_text typed;

    if (lexer_is_at(lexer, "profile calibrate")) {
        return fail(lexer->problem, "this line sets the node up; move it above the first step");
    }
    if (!lexer_take_word(lexer, "a step", &typed)) {
        return false;
    }
    struct nearest nearest = nearest_to(typed.text);

    for (size_t i = 0; i < G_N_ELEMENTS(verbs); i++) {
        nearest_offer(&nearest, verbs[i].word);
    }
    nearest_offer(&nearest, "profile");
    nearest_offer(&nearest, "calibrate");
    return fail(lexer->problem, "no step starts with \"%.80s\"%s (a comment starts with #)",
                typed.text, nearest_hint(&nearest));
}

struct step *step_read(struct step_reader *reader, struct lexer *lexer)
{
    for (const struct verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++) {
        if (lexer_take(lexer, verb->word)) {
            struct step *step = step_new(verb->kind);

            step->line = lexer->line;
            step->text = lexer_copy(lexer, 0, lexer->count);
            lexer->form = verb->form;
            if (!verb->read(reader, lexer, step) || !lexer_need_end(lexer)) {
                g_clear_pointer(&step, step_free);
            }
            return step;
        }
    }
    refuse_verb(lexer);
    return NULL;
}
