#include "views/panel/history.h"

#include <math.h>
#include <string.h>

#include "base/escape.h"
#include "base/units.h"
#include "replay/status_changes.h"
#include "views/panel/documents.h"

#define SAMPLE_PERIOD_US US_PER_S

struct stamp {
    int64_t number; /* 0 for a place in a ring that is still empty */
    int64_t time_us;
};

struct event {
    struct stamp stamp;
    const char *kind;
    char *text;
};

struct plot_sample {
    struct stamp stamp;
    float inputs[INPUTS_MAX]; /* NAN unless valid */
    float true_coolant_degc;
    int32_t outputs[OUTPUTS_MAX];
};

struct history {
    struct bench *bench;
    int64_t last_number;
    int64_t sample_due_us;
    struct change_watch watch;
    char *command; /* the last event of the fan's level and reasons */
    part_set blown;

    /* Two rings. The next place in each holds its oldest entry. */
    size_t next_event;
    size_t next_sample;
    struct event events[HISTORY_EVENTS_MAX];
    struct plot_sample samples[HISTORY_SAMPLES_MAX];
};

static void add_event(struct history *history, int64_t time_us, const char *kind, const char *text)
{
    struct event *event = &history->events[history->next_event];

    g_free(event->text);
    *event = (struct event){{++history->last_number, time_us}, kind, g_strdup(text)};
    history->next_event = (history->next_event + 1) % HISTORY_EVENTS_MAX;
}

static void add_sample(struct history *history, int64_t time_us)
{
    const struct node *node = history->bench->node;
    struct plot_sample *sample = &history->samples[history->next_sample];
    struct instant instant = instant_at(time_us);

    sample->stamp = (struct stamp){++history->last_number, time_us};
    for (size_t i = 0; i < node->setup->profile.input_count; i++) {
        const struct reading *reading = &node->control.readings[i];
        bool valid = reading->quality == SAMPLE_VALID && !reading_is_lost(reading, &instant);

        sample->inputs[i] = valid ? (float)reading->value : NAN;
    }
    sample->true_coolant_degc =
        history->bench->script != NULL ? (float)history->bench->car.coolant_degc : NAN;
    memcpy(sample->outputs, node->control.status.outputs, sizeof sample->outputs);
    history->next_sample = (history->next_sample + 1) % HISTORY_SAMPLES_MAX;
    history->sample_due_us = time_us + SAMPLE_PERIOD_US;
}

/* A fuse can blow with no change of any output. */
static void note_blown_fuses(struct history *history, int64_t time_us)
{
    const struct circuit_state *state = &history->bench->node->harness.circuit;

    for (size_t i = 0; state->blown != history->blown && i < state->circuit->part_count; i++) {
        const struct part *part = &state->circuit->parts[i];

        if ((state->blown & ~history->blown & part_bit(i)) != 0 && part->kind == PART_FUSE) {
            g_autofree char *text = g_strdup_printf("a short blew %s", part->name);

            add_event(history, time_us, "fuse", text);
        }
    }
    history->blown = state->blown;
}

static void keep_up(struct history *history, int64_t time_us)
{
    note_blown_fuses(history, time_us);
    if (time_us >= history->sample_due_us) {
        add_sample(history, time_us);
    }
}

static void note_fans(struct history *history, const struct status_change *change)
{
    const struct profile *profile = &change->setup->profile;
    const int32_t *outputs = change->status->outputs;
    char *command = g_strconcat("fan ", fan_level_name(change->status),
                                change->reasons[0] != '\0' ? ": " : NULL, change->reasons, NULL);

    if (g_strcmp0(command, history->command) != 0) {
        add_event(history, change->time_us, "fan", command);
    }
    g_free(history->command);
    history->command = command;
    for (size_t i = 0; i < output_count; i++) {
        bool turned = change->before != NULL && change->before->outputs[i] > 0;

        if (shows_part(profile, i, SHOWS_MOTOR) && (outputs[i] > 0) != turned) {
            g_autofree char *text =
                g_strdup_printf("%s %s", profile->circuit.parts[profile->output_parts[i]].name,
                                turned ? "stops" : "starts");

            add_event(history, change->time_us, "fan", text);
        }
    }
}

static void on_change(void *context, const struct status_change *change)
{
    struct history *history = context;
    int64_t number_before = history->last_number;

    note_blown_fuses(history, change->time_us);
    for (const char *const *events = change->events; *events != NULL; events++) {
        add_event(history, change->time_us, "ecu", *events);
    }
    note_fans(history, change);
    if (history->last_number != number_before) {
        add_sample(history, change->time_us);
    }
}

static void on_frame(void *history, int64_t time_us, const struct frame *frame, bool sent)
{
    (void)frame;
    (void)sent;
    keep_up(history, time_us);
}

static void on_step(void *history, int64_t time_us, const struct step *step)
{
    if (step->kind != STEP_WAIT && step->kind != STEP_EXPECT && step->kind != STEP_EXPECT_WITHIN &&
        step->kind != STEP_HOLD) {
        add_event(history, time_us, "step", step->text);
    }
}

struct history *history_new(struct bench *bench)
{
    struct history *history = g_new0(struct history, 1);

    history->bench = bench;
    bench_add_observer(bench,
                       (struct bench_observer){history, .frame = on_frame, .acting = on_step});
    node_add_observer(bench->node,
                      change_watch_start(&history->watch, bench->node->setup, on_change, history));
    return history;
}

void history_free(struct history *history)
{
    bench_remove_observer(history->bench, history);
    for (size_t i = 0; i < HISTORY_EVENTS_MAX; i++) {
        g_free(history->events[i].text);
    }
    g_free(history->command);
    g_free(history);
}

static json_t *sample_json(const struct profile *profile, const struct plot_sample *sample)
{
    json_t *inputs = json_object();
    json_t *outputs = json_object();

    for (size_t i = 0; i < profile->input_count; i++) {
        if (!isnan(sample->inputs[i])) {
            json_object_set_new(inputs, profile->inputs[i].name, json_measure(sample->inputs[i]));
        }
    }
    for (size_t i = 0; i < output_count; i++) {
        if (shows_part(profile, i, SHOWS_MOTOR) || i == OUTPUT_FAILSAFE || i == OUTPUT_FAN_DUTY) {
            json_object_set_new(outputs, output_infos[i].name, json_integer(sample->outputs[i]));
        }
    }
    return json_pack("{s:f, s:o, s:o, s:o}", "time", in_seconds(sample->stamp.time_us), "inputs",
                     inputs, "outputs", outputs, "true_coolant",
                     json_measure(sample->true_coolant_degc));
}

json_t *history_json(struct history *history, int64_t after)
{
    json_t *events = json_array();
    json_t *samples = json_array();

    keep_up(history, history->bench->now_us);
    for (size_t i = 0; i < HISTORY_EVENTS_MAX; i++) {
        const struct event *event =
            &history->events[(history->next_event + i) % HISTORY_EVENTS_MAX];

        if (event->stamp.number > after) {
            json_array_append_new(events, json_pack("{s:f, s:s, s:o}", "time",
                                                    in_seconds(event->stamp.time_us), "kind",
                                                    event->kind, "text", json_text(event->text)));
        }
    }
    for (size_t i = 0; i < HISTORY_SAMPLES_MAX; i++) {
        const struct plot_sample *sample =
            &history->samples[(history->next_sample + i) % HISTORY_SAMPLES_MAX];

        if (sample->stamp.number > after) {
            json_array_append_new(samples,
                                  sample_json(&history->bench->setup->node.profile, sample));
        }
    }
    return json_pack("{s:I, s:o, s:o}", "last", (json_int_t)history->last_number, "events", events,
                     "samples", samples);
}
