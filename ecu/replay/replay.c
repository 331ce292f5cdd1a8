#include "replay/replay.h"

#include <glib.h>
#include <string.h>

#include "base/units.h"
#include "formats/log/candump.h"
#include "replay/clock.h"
#include "replay/id_statistics.h"

enum {
    CLOCK_WARNINGS_MAX = 10,
    STILL_FRAMES_MIN = 20, /* fewer may well share a time */
};

struct replay {
    const struct replay_request *request;
    const struct log_position *position;
    struct log_clock clock;
    int64_t sent_offset_us; /* the clock's, but it moves only once the node has caught up */
    long clock_warnings;
    char sent_iface[LOG_IFACE_BYTES];
    bool hears_all_traffic;
    unsigned inputs_heard;
    char input_ifaces[INPUTS_MAX][LOG_IFACE_BYTES];
    size_t next_step;
    int64_t next_step_log_us;
    unsigned long frames_at_step_time;
    struct node node;
    struct replay_statistics *statistics;
    struct id_statistics id_statistics;
};

static void write_sent_frame(void *context, int64_t time_us, const struct frame *frame,
                             enum delivery delivery)
{
    const struct replay *replay = context;

    (void)delivery;
    candump_write(replay->request->sent_frames, time_us + replay->sent_offset_us,
                  replay->sent_iface, frame);
}

static void start(struct replay *replay, const struct log_entry *first)
{
    const struct replay_request *request = replay->request;
    struct node *node = &replay->node;

    replay->clock = log_clock_start(first->time_us);
    replay->sent_offset_us = replay->clock.offset_us;
    snprintf(replay->sent_iface, sizeof replay->sent_iface, "%s",
             first->iface[0] != '\0' ? first->iface : "can0");
    replay->hears_all_traffic = node_hears_all_traffic(&request->setup->node);

    node_start(node, &request->setup->node, request->memory);
    replay_statistics_attach(replay->statistics, node);
    for (size_t i = 0; i < request->observer_count; i++) {
        node_add_observer(node, request->observers[i]);
    }
    if (request->sent_frames != NULL) {
        node_add_observer(node,
                          (struct node_observer){.context = replay, .sent = write_sent_frame});
    }
}

static void warn_of_break(struct replay *replay, enum clock_event event, int64_t before_us)
{
    const struct log_position *position = replay->position;
    const struct log_clock *clock = &replay->clock;

    if (++replay->clock_warnings > CLOCK_WARNINGS_MAX) {
        return;
    }
    if (event == CLOCK_STEPPED_BACK) {
        tell_user("%s:%ld: time steps back by %s; a new operation cycle starts, at %.3f s of the "
                  "timeline",
                  position->name, position->line,
                  duration_text(before_us - clock->last_log_us).text, in_seconds(clock->now_us));
    } else {
        tell_user("%s:%ld: time jumps over a gap of %s; its first 15 min were run and the rest is "
                  "skipped, so the timeline goes on at %.3f s",
                  position->name, position->line,
                  duration_text(clock->last_log_us - before_us).text, in_seconds(clock->now_us));
    }
}

static void keep_time(struct replay *replay, int64_t log_us)
{
    int64_t before_us = replay->clock.last_log_us;
    enum clock_event event = log_clock_set(&replay->clock, log_us);

    if (event == CLOCK_RAN) {
        return;
    }
    node_advance(&replay->node, replay->clock.now_us);
    replay->sent_offset_us = replay->clock.offset_us;
    warn_of_break(replay, event, before_us);
    if (event == CLOCK_STEPPED_BACK) {
        node_restart(&replay->node, replay->clock.now_us);
    }
}

/* The same ID on two buses is seldom the same message, and mixing them would go unnoticed. */
static bool check_iface(struct replay *replay, unsigned inputs, const struct log_entry *entry,
                        struct problem *problem)
{
    for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
        int input = __builtin_ctz(rest);
        char *known = replay->input_ifaces[input];

        if ((replay->inputs_heard & 1U << input) == 0) {
            snprintf(known, LOG_IFACE_BYTES, "%s", entry->iface);
        } else if (strcmp(known, entry->iface) != 0) {
            return fail_at(problem, replay->position->name, replay->position->line,
                           "ID %03X, which feeds %s, is on both %s and %s; choose one, as in "
                           "--iface %s",
                           entry->frame.id, replay->node.setup->profile.inputs[input].name, known,
                           entry->iface, known);
        }
    }
    replay->inputs_heard |= inputs;
    return true;
}

/* Plays the recorded steps that came before the next frame, which has this time. */
static void play_steps_before(struct replay *replay, int64_t log_us)
{
    const GArray *steps = replay->request->steps->timed;

    for (; replay->next_step < steps->len; replay->next_step++) {
        const struct timed_step *next = &g_array_index(steps, struct timed_step, replay->next_step);

        if (next->log_us != replay->next_step_log_us) {
            replay->next_step_log_us = next->log_us;
            replay->frames_at_step_time = 0;
        }
        if (log_us < next->log_us) {
            return;
        }
        if (log_us == next->log_us && replay->frames_at_step_time < next->frames_before) {
            replay->frames_at_step_time++;
            return;
        }
        step_apply_to_node(next->step, &replay->node, next->log_us - replay->clock.offset_us);
    }
    replay->next_step_log_us = NEVER_US;
}

static bool start_steps(struct replay *replay, const struct log_entry *first,
                        struct problem *problem)
{
    const struct recorded_steps *steps = replay->request->steps;

    replay->next_step_log_us = steps != NULL ? 0 : NEVER_US;
    return steps == NULL || steps->start_log_us == first->time_us ||
           fail_at(problem, steps->path, 0,
                   "these are the steps of a recording that starts at another time than %s; move "
                   "the file away to replay without them",
                   replay->position->name);
}

static bool take_entry(struct replay *replay, const struct log_entry *entry,
                       struct problem *problem)
{
    const struct frame *frame = &entry->frame;
    struct replay_statistics *statistics = replay->statistics;
    struct id_role role = {0};

    if (entry->time_us >= replay->next_step_log_us) {
        play_steps_before(replay, entry->time_us);
    }
    keep_time(replay, entry->time_us);
    statistics->frames++;
    if (frame->type == FRAME_DATA) {
        role = id_statistics_count(&replay->id_statistics, frame);
    } else if (frame->type == FRAME_REMOTE) {
        statistics->remote_frames++;
    } else {
        statistics->error_frames++;
        return true;
    }
    if (role.own) {
        statistics->own_frames++;
        return true;
    }
    if (role.received || replay->hears_all_traffic) {
        if (!check_iface(replay, role.inputs, entry, problem)) {
            return false;
        }
        node_receive(&replay->node, replay->clock.now_us, frame);
    } else if (replay->node.deadline_us <= replay->clock.now_us) {
        /* Now, so that a code that sets is held against the traffic before it. */
        node_advance(&replay->node, replay->clock.now_us);
    }
    statistics->traffic_us = replay->clock.now_us;
    return true;
}

static void warn_of_clock(const struct replay *replay)
{
    const char *name = replay->position->name;
    long steps_back = replay->clock.small_steps_back;
    long frames = replay->statistics->frames;

    if (replay->clock_warnings > CLOCK_WARNINGS_MAX) {
        tell_user("%s: time steps back or jumps %ld times in all", name, replay->clock_warnings);
    }
    if ((steps_back > 2 && steps_back * 4 > frames) ||
        (frames >= STILL_FRAMES_MIN && replay->clock.steps_forward + replay->clock_warnings <= 1)) {
        tell_user("%s: time stands still or steps back at many of its frames; if the stamps are "
                  "gaps between frames, record the log again with absolute ones",
                  name);
    }
}

static bool check_some_input_came(struct replay *replay, struct problem *problem)
{
    const struct setup *setup = replay->request->setup;
    const struct replay_statistics *statistics = replay->statistics;
    enum input wanted = INPUTS_MAX;

    for (enum input input = INPUTS_MAX; input-- > 0;) {
        if (statistics->inputs[input].frames > 0) {
            return true;
        }
        wanted = setup->node.feeds[input].source == SOURCE_SIGNAL ? input : wanted;
    }
    if (wanted == INPUTS_MAX) {
        return true; /* constants feed everything */
    }
    const struct id_filter *filter = &input_row(&setup->node.table, wanted).message->filter;
    g_autofree char *ids = id_statistics_describe(&replay->id_statistics);

    return fail_at(problem, replay->position->name, 0,
                   "no frame feeds an input\n"
                   "  it holds %ld frames (%ld the node's own, %ld remote, %ld error), with %s\n"
                   "  %s is expected in ID %0*X (%s)\n"
                   "  for a vehicle's log, give its --dbc FILE and a --map or --input",
                   statistics->frames, statistics->own_frames, statistics->remote_frames,
                   statistics->error_frames, ids, setup->node.profile.inputs[wanted].name,
                   filter->extended ? 8 : 3, filter->id, setup->bindings.input_names[wanted]);
}

static bool run(struct replay *replay, struct log_reader *reader, struct problem *problem)
{
    struct log_entry entry;
    enum log_step step = log_read(reader, &entry, problem);

    if (step == LOG_FRAME) {
        if (!start_steps(replay, &entry, problem)) {
            return false;
        }
        start(replay, &entry);
    }
    while (step == LOG_FRAME && take_entry(replay, &entry, problem)) {
        step = log_read(reader, &entry, problem);
    }
    if (step != LOG_END) {
        return false;
    }
    replay->statistics->log_end_us = replay->clock.now_us;
    node_advance(&replay->node, replay->clock.now_us);
    warn_of_clock(replay);
    if (!check_some_input_came(replay, problem)) {
        return false;
    }
    int64_t end_us = replay->clock.now_us + replay->request->tail_us;

    if (replay->request->steps != NULL) {
        play_steps_before(replay, end_us + replay->clock.offset_us);
    }
    node_advance(&replay->node, end_us);
    replay_statistics_end(replay->statistics, replay->node.now_us);
    replay->statistics->bad_lines = replay->position->bad_lines;
    return true;
}

bool replay_log(const struct replay_request *request, struct replay_statistics *statistics,
                struct problem *problem)
{
    struct log_reader *reader = log_open(&request->log, problem);

    if (reader == NULL) {
        return false;
    }
    struct replay replay = {
        .request = request, .position = log_position(reader), .statistics = statistics};

    id_statistics_start(&replay.id_statistics, &request->setup->node);
    bool done = run(&replay, reader, problem);

    id_statistics_free(&replay.id_statistics);
    log_close(reader);
    return done;
}
