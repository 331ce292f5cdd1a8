#include "replay/replay.h"

#include <string.h>

#include "base/units.h"
#include "core/diag/obd_listener.h"
#include "formats/log/text/candump.h"
#include "replay/hints.h"
#include "replay/step_player.h"
#include "setup/map/message_fault.h"

struct replay {
    struct replay_request request;
    struct replay_statistics *statistics;
    struct node *node; /* NULL until the first frame */
    struct lookahead log;
    bool more_logs_follow;
    struct log_clock clock;
    struct step_player steps;
    int64_t watch_us; /* no frame before it needs reach() */
    bool window_is_open;
    bool is_over;
    bool takes_all_frames;
    long frames; /* before the window */

    int64_t sent_offset_us; /* the log's time less the node's, as of the node's present */
    char sent_iface[LOG_IFACE_BYTES];
    unsigned held_inputs;  /* by this log's recorded steps */
    unsigned inputs_heard; /* in this log */
    char input_ifaces[INPUTS_MAX][LOG_IFACE_BYTES];
    struct node own_node;
    struct delay_line late;
    max_align_t node_storage[];
};

struct replay *replay_new(const struct replay_request *request)
{
    struct replay *replay = g_malloc(sizeof *replay + node_storage_bytes(&request->setup->node));

    /* The node is large, and starts itself. */
    memset(replay, 0, offsetof(struct replay, own_node));
    replay->request = *request;
    replay->statistics = request->statistics;
    replay->steps = step_player_of(NULL);
    replay->takes_all_frames =
        request->live != NULL || node_hears_all_traffic(&request->setup->node);
    id_statistics_reset(request->ids);
    return replay;
}

bool replay_is_over(const struct replay *replay)
{
    return replay->is_over;
}

int64_t replay_now_us(const struct replay *replay)
{
    return replay->clock.now_us;
}

static void write_sent_frame(void *context, int64_t time_us, const struct frame *frame,
                             enum delivery delivery)
{
    const struct replay *replay = context;

    (void)delivery;
    if (time_us >= replay->request.from_us) {
        candump_write(replay->request.sent_frames, time_us + replay->sent_offset_us,
                      replay->sent_iface, frame);
    }
}

static void start(struct replay *replay, int64_t log_us, const char *iface)
{
    const struct replay_request *request = &replay->request;
    struct node *node = request->live != NULL ? &request->live->node : &replay->own_node;

    replay->node = node;
    replay->clock = log_clock_start(log_us, request->step_back);
    replay->sent_offset_us = replay->clock.offset_us;
    g_strlcpy(replay->sent_iface, iface[0] != '\0' ? iface : "can0", sizeof replay->sent_iface);
    if (request->live != NULL) {
        port_start_clock(&request->live->port);
    } else {
        node_start(node, &request->setup->node, replay->node_storage, &request->launch);
        replay->late.count = 0;
        replay->late.has_overflowed = false;
        node->tx.late = &replay->late;
    }
    replay_statistics_attach(replay->statistics, node, request->from_us);
    for (size_t i = 0; i < request->observer_count; i++) {
        node_add_observer(node, request->observers[i]);
    }
    if (request->sent_frames != NULL) {
        node_add_observer(node,
                          (struct node_observer){.context = replay, .sent = write_sent_frame});
    }
}

/* Opens the window and waits for the bench, as far as that time asks. Returns false if the run is
 * over by then. */
static bool reach(struct replay *replay, int64_t time_us)
{
    const struct replay_request *request = &replay->request;
    struct live *live = request->live;

    if (!replay->window_is_open && time_us >= request->from_us) {
        replay->window_is_open = true;
        replay->frames = replay->statistics->frames;
        replay_statistics_open_window(replay->statistics);
    }
    if (live != NULL && !live_run_until(live, MIN(time_us, request->to_us))) {
        replay->request.to_us = live->bench.now_us;
        replay->is_over = true;
    }
    replay->is_over |= time_us > request->to_us;
    replay->watch_us = live != NULL             ? 0
                       : replay->window_is_open ? request->to_us
                                                : request->from_us;
    return !replay->is_over;
}

/* On a bus the node is a member of a bench, which has reached this time, and takes only steps. */
static void advance(struct replay *replay, int64_t time_us)
{
    if (replay->request.live == NULL) {
        node_advance(replay->node, time_us);
    }
}

static void act(struct replay *replay, const struct step *step, int64_t time_us)
{
    if (replay->request.live != NULL) {
        bench_act(&replay->request.live->bench, step);
    } else {
        step_apply_to_node(step, replay->node, time_us);
    }
}

static void restart(struct replay *replay)
{
    act(replay, &(struct step){STEP_RESTART, .launch_faults = replay->request.launch.faults},
        replay->clock.now_us);
}

/* Those that came before the next frame, which has this time. */
static void play_steps_before(struct replay *replay, int64_t log_us)
{
    const struct timed_step *next;

    while ((next = step_player_next(&replay->steps, log_us)) != NULL &&
           reach(replay, next->log_us - replay->clock.offset_us)) {
        act(replay, next->step, next->log_us - replay->clock.offset_us);
    }
}

static void take_break(struct replay *replay, const struct log_entry *entry, enum stamp_place place)
{
    struct log_clock *clock = &replay->clock;
    struct stamp stamp = {entry->time_us, place, replay->more_logs_follow,
                          id_statistics_due_us(replay->request.ids, &entry->frame)};
    bool restarts = log_clock_break(clock, stamp, &replay->log);

    if (reach(replay, clock->now_us)) {
        advance(replay, clock->now_us);
        replay->statistics->clock = clock->counts;
        replay->sent_offset_us = clock->offset_us + clock->lost_us;
        if (restarts) {
            restart(replay);
        }
    }
}

/* The same ID on two buses is seldom the same message, and mixing them would go unnoticed. */
static bool check_iface(struct replay *replay, unsigned inputs, const struct log_entry *entry)
{
    for (unsigned rest = inputs; rest != 0; rest &= rest - 1) {
        int input = __builtin_ctz(rest);
        char *known = replay->input_ifaces[input];

        if ((replay->inputs_heard & 1U << input) == 0) {
            g_strlcpy(known, entry->iface, LOG_IFACE_BYTES);
        } else if (strcmp(known, entry->iface) != 0) {
            struct log_position position = lookahead_position(&replay->log);

            return fail_at(replay->log.problem, position.name, position.line,
                           "ID %03X, which feeds %s, is on both %s and %s; choose one, as in "
                           "--iface %s",
                           entry->frame.id, replay->node->setup->profile.inputs[input].name, known,
                           entry->iface, known);
        }
    }
    replay->inputs_heard |= inputs;
    return true;
}

static void compare(struct replay *replay, const struct frame *frame)
{
    comparison_take_frame(replay->request.comparison,
                          log_time_at(replay->statistics, replay->clock.now_us), frame);
}

/* The node puts a long group together for itself, so this is for all that is said of the log. */
static bool take_j1939(struct replay *replay, const struct log_entry *entry)
{
    struct logged_faults *logged = &replay->statistics->logged_faults;
    struct group group = group_in(&entry->frame);
    bool is_long = assemble_group(&logged->assembler, entry, &group);

    if (replay->window_is_open) {
        logged_faults_take(logged, &group, replay->clock.now_us);
    }
    if (!is_long) {
        return true;
    }
    struct log_entry whole = *entry;

    whole.frame = frame_of_group(&group);
    struct id_role role =
        id_statistics_count(replay->request.ids, &whole.frame, replay->clock.now_us);

    if (role.compared) {
        compare(replay, &whole.frame);
    }
    return check_iface(replay, role.inputs, &whole);
}

/* The slow half of take_frame. */
static bool hand_over(struct replay *replay, const struct log_entry *entry, struct id_role role)
{
    int64_t now_us = replay->clock.now_us;

    if (!check_iface(replay, role.inputs, entry)) {
        return false;
    }
    role.sent = role.sent && !is_rival_claim(replay->node->setup, &entry->frame);
    if (role.sent && (role.inputs & ~replay->held_inputs) == 0) {
        replay->statistics->own_frames++;
        advance(replay, now_us);
    } else {
        if (replay->request.live != NULL) {
            act(replay,
                &(struct step){role.sent ? STEP_HAND_TO_NODE : STEP_SEND,
                               .frame = log_entry_frame(entry)},
                now_us);
        } else {
            node_receive(replay->node, now_us, &entry->frame);
        }
        replay->statistics->traffic_us = now_us;
    }
    if (role.compared) {
        compare(replay, &entry->frame);
    }
    return !role.is_j1939 || take_j1939(replay, entry);
}

/* Once the clock stands at it. Returns false after a problem. */
static inline bool take_frame(struct replay *replay, const struct log_entry *entry)
{
    const struct frame *frame = &entry->frame;
    struct replay_statistics *statistics = replay->statistics;
    int64_t now_us = replay->clock.now_us;
    struct id_role role = {0};

    statistics->frames++;
    if (frame->type == FRAME_DATA) {
        role = id_statistics_count(replay->request.ids, frame, now_us);
    } else if (frame->type == FRAME_REMOTE) {
        statistics->remote_frames++;
    } else {
        statistics->error_frames++;
        return true;
    }
    if (role.matters || replay->takes_all_frames) {
        return hand_over(replay, entry, role);
    }
    if (replay->node->deadline_us <= now_us) {
        /* Now, so that a code that sets is held against the traffic before it. */
        advance(replay, now_us);
    }
    statistics->traffic_us = now_us;
    return true;
}

/* Brings the clock to the frame. Returns false if the run is over before it. */
static inline bool keep_time(struct replay *replay, const struct log_entry *entry,
                             enum stamp_place place)
{
    if (entry->time_us >= replay->steps.next_log_us) {
        play_steps_before(replay, entry->time_us);
    }
    if (place == FIRST_OF_NEXT_LOOP || !log_clock_run(&replay->clock, entry->time_us)) {
        take_break(replay, entry, place);
    }
    return replay->clock.now_us < replay->watch_us || reach(replay, replay->clock.now_us);
}

static bool take_first_frame(struct replay *replay, struct replay_log log,
                             const struct log_entry *entry)
{
    const struct recorded_steps *steps = log.steps;
    bool is_relaunch = steps != NULL && replay->node != NULL;
    int64_t start_log_us = steps != NULL ? steps->start_log_us : entry->time_us;

    if (entry->time_us < start_log_us || (entry->time_us > start_log_us && !steps->starts_silent)) {
        return fail_at(replay->log.problem, steps->path, 0,
                       "these are the steps of a recording that starts at another time than %s; "
                       "move the file away to replay without them",
                       log_position(log.reader)->name);
    }
    if (replay->node == NULL) {
        start(replay, start_log_us, entry->iface);
    }
    if (steps != NULL) {
        replay->steps = step_player_of(is_relaunch ? NULL : steps);
    }
    replay->inputs_heard = 0;
    replay->held_inputs = steps != NULL ? steps->sensors : 0;

    enum stamp_place place = log.starts_loop ? FIRST_OF_NEXT_LOOP : FIRST_OF_NEXT_LOG;

    log_clock_enter(&replay->clock, (struct stamp){entry->time_us, .place = place}, &replay->log);
    if (!keep_time(replay, entry, place)) {
        return true;
    }
    /* A later recording's node was launched anew, with the faults that its steps give. */
    if (is_relaunch) {
        replay->clock.counts.restarts++;
        restart(replay);
        replay->steps = step_player_of(steps);
        play_steps_before(replay, entry->time_us);
    }
    return take_frame(replay, entry);
}

/* Reads on to the next frame that asks for more than to be counted, as most of a log's do not.
 * Replay's speed rests on this loop. */
static inline enum log_step skim(struct replay *replay, struct log_entry *entry)
{
    struct log_clock *clock = &replay->clock;

    if (replay->log.is_ahead || replay->takes_all_frames || !log_clock_has_moved(clock)) {
        return lookahead_read(&replay->log, entry);
    }
    int64_t quiet_until_us =
        MIN(MIN(replay->node->deadline_us, clock->now_us + CLOCK_GAP_MAX_US),
            MIN(replay->watch_us, replay->steps.next_log_us - clock->offset_us));
    int64_t now_us = clock->now_us;
    long frames = 0;
    enum log_step step;

    while ((step = log_read(replay->log.reader, entry, replay->log.problem)) == LOG_FRAME) {
        int64_t time_us = entry->time_us - clock->offset_us;
        struct id_count *count = id_statistics_find(replay->request.ids, &entry->frame);

        if (time_us < now_us || time_us >= quiet_until_us || count == NULL || count->role.matters ||
            entry->frame.type != FRAME_DATA) {
            break;
        }
        id_count_add(count, time_us);
        now_us = time_us;
        frames++;
    }
    if (frames > 0) {
        log_clock_run(clock, now_us + clock->offset_us);
        replay->statistics->frames += frames;
        replay->statistics->traffic_us = now_us;
    }
    return step;
}

bool replay_play(struct replay *replay, struct replay_log log, struct problem *problem)
{
    struct log_entry entry;

    replay->log = lookahead_of(log.reader, problem);
    replay->more_logs_follow = log.more_follow;
    if (log.steps != NULL) {
        replay->request.launch.faults = recorded_launch_faults(log.steps);
    }

    enum log_step step = lookahead_read(&replay->log, &entry);
    bool sound = step != LOG_FRAME || take_first_frame(replay, log, &entry);

    if (step == LOG_FRAME && !replay->is_over) {
        while (sound && (step = skim(replay, &entry)) == LOG_FRAME &&
               keep_time(replay, &entry, WITHIN_A_LOG)) {
            sound = take_frame(replay, &entry);
        }
    }
    lookahead_clear(&replay->log);
    replay->statistics->lines += log_position(log.reader)->line;
    replay->statistics->bad_lines += log_position(log.reader)->bad_lines;
    return sound && step != LOG_FAILED;
}

bool replay_finish(struct replay *replay, const char *name, struct problem *problem)
{
    const struct replay_request *request = &replay->request;
    struct replay_statistics *statistics = replay->statistics;
    const struct obd_listener *listener = replay->node->protocol_states[PROTOCOL_OBD_LISTENER];
    int64_t log_end_us = MIN(replay->clock.now_us, request->to_us);
    int64_t end_us = MIN(log_end_us + request->tail_us, request->to_us);

    statistics->log_end_us = log_end_us;
    statistics->clock = replay->clock.counts;
    id_statistics_sum_up(replay->request.ids, &statistics->inputs_with_frames,
                         &statistics->obd_map);
    statistics->has_xcp = id_statistics_has_xcp(replay->request.ids);
    advance(replay, log_end_us);
    if (listener != NULL && listener->reading_count > 0 && !replay->is_over) {
        /* It holds a reply back, in case a likelier engine answers too. */
        int64_t held_until_us = MIN(listener->held_until_us, request->to_us);

        if (request->live != NULL) {
            reach(replay, held_until_us);
        }
        advance(replay, held_until_us);
    }
    if (request->live == NULL) {
        warn_of_full_delay_line(&replay->node->tx);
    }
    /* One that was stopped may only not have got that far. */
    bool was_stopped = request->live != NULL && request->live->port.signalled;

    if (!was_stopped &&
        !check_inputs_came(request->setup, statistics, replay->request.ids, problem)) {
        return fail_in(problem, name, 0);
    }
    if (!log_clock_end(&replay->clock, name, replay->frames + statistics->frames, problem)) {
        return false;
    }
    if (request->from_us > end_us) {
        return fail_at(
            problem, name, 0,
            "--from %.10g s is after its end, at %.3f s; times count from the first frame",
            in_seconds(request->from_us), in_seconds(end_us));
    }
    replay_statistics_end_log(statistics);
    if (request->comparison != NULL && !comparison_end(request->comparison, statistics, problem)) {
        fail_in(problem, name, 0);
        if (!was_stopped && !request->comparison->compared->may_be_absent) {
            return false;
        }
        tell_user("%s", problem->text);
    }
    if (!replay->is_over) {
        play_steps_before(replay, end_us + replay->clock.offset_us);
        reach(replay, end_us);
    }
    advance(replay, MIN(end_us, request->to_us));
    replay_statistics_end(statistics, replay->node->now_us);
    return true;
}
