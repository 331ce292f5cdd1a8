#include "host/scenario/steps.h"

#include <math.h>
#include <stdlib.h>

#include "host/log/candump.h"
#include "host/scenario/query.h"
#include "host/scenario/values.h"
#include "host/sim/car.h"
#include "host/sim/encode.h"
#include "host/text/allocate.h"
#include "host/text/lookup.h"
#include "host/text/names.h"
#include "host/vehicle/faults.h"

static const struct input_binding *binding_of(const struct step_reader *reader, enum input input)
{
    return &reader->context.setup->node.plan.inputs[input];
}

static bool need_signal(const struct step_reader *reader, enum input input, struct problem *problem)
{
    return binding_of(reader, input)->source == SOURCE_SIGNAL ||
           fail(problem, "no signal feeds %s, so it cannot be sent; bind one with --input or --map",
                input_infos[input].name);
}

static bool take_input(const struct step_reader *reader, struct phrase *phrase,
                       struct assignment *assignment)
{
    struct phrase_text name;
    enum input input;

    if (!phrase_take_word(phrase, "an input", &name) ||
        !find_input(name.text, &input, phrase->problem)) {
        return false;
    }
    assignment->which = input;
    return need_signal(reader, input, phrase->problem);
}

static bool take_car_target(struct phrase *phrase, struct assignment *assignment)
{
    if (phrase_take(phrase, "coolant")) {
        assignment->target = TARGET_CAR_COOLANT;
        return true;
    }
    for (unsigned control = 0; control < CAR_CONTROL_COUNT; control++) {
        if (control != CAR_KEY && phrase_take(phrase, car_control_infos[control].name)) {
            assignment->target = TARGET_CAR_CONTROL;
            assignment->which = control;
            return true;
        }
    }
    return phrase_lacks(phrase, "speed, load, ac, ambient or coolant");
}

static bool read_setting(struct step_reader *reader, struct phrase *phrase,
                         struct assignment *assignment)
{
    if (phrase_take(phrase, "car")) {
        return need_car(&reader->context, phrase->problem) && take_car_target(phrase, assignment) &&
               phrase_need(phrase, "=") && take_car_value(phrase, assignment);
    }
    if (!take_input(reader, phrase, assignment) || !phrase_need(phrase, "=") ||
        !take_input_value(phrase, binding_of(reader, assignment->which), assignment->which,
                          &assignment->value)) {
        return false;
    }
    sender_set(&reader->sender, assignment->which, assignment->value, 0);
    return true;
}

static bool take_input_being_sent(const struct step_reader *reader, struct phrase *phrase,
                                  struct assignment *assignment)
{
    return take_input(reader, phrase, assignment) &&
           (!isnan(reader->sender.values[assignment->which]) ||
            fail(phrase->problem, "%s is not being sent at this point; set it first",
                 input_infos[assignment->which].name));
}

static bool read_ramp_goal(struct step_reader *reader, struct phrase *phrase,
                           struct assignment *assignment)
{
    if (!take_input_being_sent(reader, phrase, assignment)) {
        return false;
    }
    enum input input = assignment->which;

    if (input_infos[input].quantity == QUANTITY_STATE) {
        return fail(phrase->problem, "%s has no values in between, so it cannot ramp; set it",
                    input_infos[input].name);
    }
    return phrase_need(phrase, "to") &&
           take_input_value(phrase, binding_of(reader, input), input, &assignment->value);
}

static bool read_stopped_input(struct step_reader *reader, struct phrase *phrase,
                               struct assignment *assignment)
{
    if (!take_input_being_sent(reader, phrase, assignment)) {
        return false;
    }
    sender_stop(&reader->sender, assignment->which);
    return true;
}

static bool is_named_twice(const struct step *step, const struct assignment *last)
{
    for (const struct assignment *other = step->assignments; other < last; other++) {
        if (other->target == last->target && other->which == last->which) {
            return true;
        }
    }
    return false;
}

static bool read_assignments(struct step_reader *reader, struct phrase *phrase, struct step *step,
                             bool (*read_one)(struct step_reader *, struct phrase *,
                                              struct assignment *))
{
    do {
        step->assignments =
            grow_array(step->assignments, step->assignment_count, sizeof *step->assignments);
        struct assignment *assignment = &step->assignments[step->assignment_count++];

        if (!read_one(reader, phrase, assignment)) {
            return false;
        }
        if (is_named_twice(step, assignment)) {
            return fail(phrase->problem, "this line gives one thing two values; keep one");
        }
    } while (phrase_take(phrase, "and"));
    return true;
}

static bool read_set(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    return read_assignments(reader, phrase, step, read_setting);
}

static bool read_ramp(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    return read_assignments(reader, phrase, step, read_ramp_goal) && phrase_need(phrase, "over") &&
           take_duration(phrase, &step->duration_us) &&
           (!phrase_take(phrase, "expecting") || read_conditions(&reader->context, phrase, step));
}

static bool read_stop(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    if (!read_assignments(reader, phrase, step, read_stopped_input)) {
        return false;
    }
    for (size_t i = 0; i < step->assignment_count; i++) {
        enum input input = step->assignments[i].which;
        enum input companion = sender_companion(&reader->sender, input);

        if (companion != INPUT_COUNT && binding_of(reader, input)->no_reading.count == 0) {
            return fail(phrase->problem, "%s shares its frame with %s; stop both in this line",
                        input_infos[input].name, input_infos[companion].name);
        }
    }
    return true;
}

static bool read_send(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    struct phrase_text frame;

    (void)reader;
    return phrase_take_word(phrase, "a frame", &frame) &&
           candump_parse_frame(frame.text, &step->frame, phrase->problem) &&
           (step->frame.type != FRAME_ERROR ||
            fail(phrase->problem, "an error frame cannot be sent; an ID ends at 1FFFFFFF"));
}

static bool read_key(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    const struct input_binding *binding = binding_of(reader, INPUT_IGNITION);

    if (phrase_take(phrase, "off")) {
        step->kind = STEP_KEY_OFF;
    } else if (phrase_take(phrase, "cycle")) {
        step->kind = STEP_KEY_CYCLE;
    } else if (!phrase_take(phrase, "on")) {
        return phrase_lacks(phrase, "off, on or cycle");
    }
    if (!need_signal(reader, INPUT_IGNITION, phrase->problem)) {
        return false;
    }
    sender_set(&reader->sender, INPUT_IGNITION, IGNITION_RUN, 0);
    return (can_encode(binding, INPUT_IGNITION, IGNITION_OFF) &&
            can_encode(binding, INPUT_IGNITION, IGNITION_RUN)) ||
           fail(phrase->problem, "the signal of Ignition cannot carry both off and run; "
                                 "translate its values in a map");
}

static bool read_drive(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    struct car car;

    (void)step;
    car_start(&car, &reader->context.setup->node.profile);
    for (enum input input = 0; input < INPUT_COUNT; input++) {
        if (!isnan(car_input(&car, input))) {
            sender_set(&reader->sender, input, car_input(&car, input), 0);
        }
    }
    reader->context.driving = true;
    return need_output(&reader->context, OUTPUT_FAN1_SPEED, phrase->problem);
}

static bool read_wait(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    (void)reader;
    return take_duration(phrase, &step->duration_us);
}

static bool read_expect(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    if (!read_conditions(&reader->context, phrase, step)) {
        return false;
    }
    if (phrase_is_at(phrase, "within")) {
        step->kind = STEP_EXPECT_WITHIN;
    }
    return !phrase_take(phrase, "within for") || take_duration(phrase, &step->duration_us);
}

static bool read_request(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    return read_query(&reader->context.setup->node.diag, phrase, &step->query);
}

static bool read_part(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    return need_own_node(&reader->context, "work on the wiring", phrase->problem) &&
           take_part(&reader->context, phrase, &step->fault.part);
}

static bool read_fault(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    struct phrase_text part;
    struct phrase_text how;

    return need_own_node(&reader->context, "a fault", phrase->problem) &&
           phrase_take_text(phrase, "a part", "", &part) && phrase_need(phrase, "=") &&
           phrase_take_text(phrase, "a fault", CLAUSE_WORDS, &how) &&
           parse_fault(&reader->context.setup->node.profile, part.text, how.text, &step->fault,
                       phrase->problem);
}

static const struct verb {
    const char *word;
    enum step_kind kind;
    bool (*read)(struct step_reader *reader, struct phrase *phrase, struct step *step);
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
    {"repair", STEP_FAULT, read_part, "repair PART"},
    {"unplug", STEP_UNPLUG, read_part, "unplug PART"},
    {"plug", STEP_PLUG, read_part, "plug PART"},
};

static bool refuse_verb(struct phrase *phrase)
{
    struct phrase_text typed;

    if (phrase_is_at(phrase, "profile calibrate")) {
        return fail(phrase->problem, "this line sets the node up; move it above the first step");
    }
    if (!phrase_take_word(phrase, "a step", &typed)) {
        return false;
    }
    struct nearest nearest = nearest_to(typed.text);

    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        nearest_offer(&nearest, verbs[i].word);
    }
    nearest_offer(&nearest, "profile");
    nearest_offer(&nearest, "calibrate");
    return fail(phrase->problem, "no step starts with \"%.80s\"%s (a comment starts with #)",
                typed.text, nearest_hint(&nearest));
}

void step_reader_start(struct step_reader *reader, const struct setup *setup, bool on_bus)
{
    reader->context = (struct reading_context){.setup = setup, .on_bus = on_bus};
    sender_start(&reader->sender, &setup->node.plan);
}

bool step_read(struct step_reader *reader, struct phrase *phrase, struct step *step)
{
    step->text = phrase_copy(phrase, 0, phrase->count);
    for (const struct verb *verb = verbs; verb < verbs + COUNT_OF(verbs); verb++) {
        if (phrase_take(phrase, verb->word)) {
            step->kind = verb->kind;
            phrase->form = verb->form;
            return verb->read(reader, phrase, step) && phrase_need_end(phrase);
        }
    }
    return refuse_verb(phrase);
}

void step_free(struct step *step)
{
    for (size_t i = 0; i < step->expectation_count; i++) {
        free(step->expectations[i].text);
    }
    free(step->expectations);
    free(step->assignments);
    free(step->query.request.bytes);
    free(step->query.reply.bytes);
    free(step->query.reply_text);
    free(step->text);
}
