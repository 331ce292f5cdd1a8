#include "scenario/stimuli.h"

#include <math.h>
#include <string.h>

#include "formats/log/text/candump.h"
#include "scenario/conditions.h"
#include "scenario/signals.h"
#include "scenario/values.h"
#include "setup/profile/rows.h"

#define KEY_CYCLE_US US_PER_S

static const struct com_signal *signal_of(const struct step_reader *reader, enum input input)
{
    return input_row(&reader->setup->node.table, input).signal;
}

static const struct input_info *info_of(const struct step_reader *reader, enum input input)
{
    return &reader->setup->node.profile.inputs[input];
}

static bool need_no_real_sensor(const struct step_reader *reader, enum input input,
                                struct problem *problem)
{
    return !reader->setup->node.feeds[input].is_own_sensor || !lineup_has_dut(&reader->lineup) ||
           fail(problem,
                "the ECU sends %s itself, in %s, so no frame can set it; work its sensor, or "
                "bind it to a message of another node",
                info_of(reader, input)->name,
                input_row(&reader->setup->node.table, input).message->name);
}

static bool need_signal(const struct step_reader *reader, enum input input, struct problem *problem)
{
    if (!need_no_real_sensor(reader, input, problem)) {
        return false;
    }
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
        return being_sent_name_signal(&reader->sent, name.text, stimulus, lexer->problem) &&
               (!lineup_has_dut(&reader->lineup) || !stays_inside(&reader->sent, stimulus) ||
                fail(lexer->problem, "the ECU sends %.*s, so it cannot be set; expect it instead",
                     (int)strcspn(stimulus->path, "."), stimulus->path));
    }
    if (!find_input(&reader->setup->node.profile, name.text, &input, lexer->problem)) {
        return fail_with_dbc_hint(reader, name.text, lexer->problem);
    }
    stimulus->which = input;
    return need_signal(reader, input, lexer->problem);
}

static bool take_value(const struct step_reader *reader, struct lexer *lexer,
                       struct stimulus *stimulus)
{
    return stimulus->target == TARGET_SIGNAL
               ? take_signal_value(reader, lexer, stimulus)
               : take_input_value(lexer, &reader->setup->node, stimulus->which, &stimulus->value);
}

static bool take_car_target(struct lexer *lexer, struct stimulus *stimulus)
{
    if (lexer_take(lexer, "coolant")) {
        stimulus->target = TARGET_CAR_COOLANT;
        return true;
    }
    for (unsigned control = 0; control < CAR_CONTROL_COUNT; control++) {
        if (lexer_take(lexer, car_control_infos[control].name)) {
            stimulus->target = TARGET_CAR_CONTROL;
            stimulus->which = control;
            return true;
        }
    }
    return lexer_lacks(lexer, "key, speed, load, ac, ambient or coolant");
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
    being_sent_set(&reader->sent, stimulus);
    return true;
}

static bool take_input_being_sent(struct step_reader *reader, struct lexer *lexer,
                                  struct stimulus *stimulus)
{
    return take_input(reader, lexer, stimulus) &&
           (is_being_set(&reader->sent, stimulus) ||
            fail(lexer->problem, "%s is not being sent at this point; set it first",
                 stimulus_name(reader->setup, stimulus)));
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
    being_sent_stop(&reader->sent, stimulus);
    return true;
}

static bool is_named_twice(const struct step *step, const struct stimulus *last)
{
    for (size_t i = 0; i < step->stimuli->len; i++) {
        if (stimulus_at(step, i)->target == last->target &&
            stimulus_at(step, i)->which == last->which &&
            g_strcmp0(stimulus_at(step, i)->path, last->path) == 0) {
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

bool read_set(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    bool read = read_stimuli(reader, lexer, step, read_setting);

    for (size_t i = 0; read && i < step->stimuli->len; i++) {
        const struct stimulus *stimulus = stimulus_at(step, i);

        read = (stimulus->target != TARGET_INPUT && stimulus->target != TARGET_SIGNAL) ||
               being_sent_check_frame(&reader->sent, stimulus, lexer->problem);
    }
    return read;
}

bool read_ramp(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    return read_stimuli(reader, lexer, step, read_ramp_goal) && lexer_need(lexer, "over") &&
           take_duration(lexer, &step->duration_us) &&
           (!lexer_take(lexer, "expecting") || read_conditions(reader, lexer, step));
}

bool read_stop(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    if (!read_stimuli(reader, lexer, step, read_stopped_input)) {
        return false;
    }
    for (size_t i = 0; i < step->stimuli->len; i++) {
        const struct stimulus *stopped = stimulus_at(step, i);
        const char *companion = being_sent_companion(&reader->sent, stopped);

        if (companion != NULL) {
            return fail(lexer->problem, "%s shares its frame with %s; stop both in this line",
                        stimulus_name(reader->setup, stopped), companion);
        }
    }
    return true;
}

bool read_send(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct lexer_text frame;

    (void)reader;
    return lexer_take_word(lexer, "a frame", &frame) &&
           candump_parse_frame(frame.text, &step->frame, lexer->problem) &&
           (step->frame.type != FRAME_ERROR ||
            fail(lexer->problem, "an error frame cannot be sent; an ID ends at 1FFFFFFF"));
}

bool read_key(struct step_reader *reader, struct lexer *lexer, struct step *step)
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
    being_sent_set(&reader->sent, &(struct stimulus){TARGET_INPUT, .which = INPUT_IGNITION});
    return (com_signal_holds(signal, IGNITION_OFF, true) &&
            com_signal_holds(signal, IGNITION_RUN, true)) ||
           fail(lexer->problem, "the signal of Ignition cannot carry both off and run; "
                                "translate its values in a map");
}

bool read_drive(struct step_reader *reader, struct lexer *lexer, struct step *step)
{
    struct car car;

    (void)step;
    car_start(&car, &reader->setup->node.profile);
    for (enum input input = 0; input < INPUTS_MAX; input++) {
        if (!isnan(car_input(&car, input)) && signal_of(reader, input) != NULL) {
            being_sent_set(&reader->sent, &(struct stimulus){TARGET_INPUT, .which = input});
        }
    }
    reader->driving = true;
    return need_no_real_sensor(reader, INPUT_COOLANT_TEMP, lexer->problem) &&
           need_output(reader, OUTPUT_FAN1_SPEED, lexer->problem);
}
