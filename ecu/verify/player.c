#include "verify/player.h"

#include <math.h>

#include "base/wording.h"

/* On a bus, between two looks at the fan and for Ctrl-C. */
#define GLANCE_US (100 * US_PER_MS)

#define USUAL_JITTER_US (50 * US_PER_MS)
#define KEY_CYCLE_US (2 * US_PER_S)

enum {
    PRINTED_LINES = 10,
    TRIES_MAX = 4, /* of a run in which we were late ourselves */
};

/* One experiment, while it is played. */
struct take {
    struct player *player;
    struct bench *bench;
    struct response *response;
    int64_t zero_us; /* in the bench's time */
    int64_t cycles_us[OUTPUTS_MAX];
    int64_t shown_us[OUTPUTS_MAX]; /* when its message last came; NEVER_US while it is gone */
    bool key_is_off;
    int64_t late_us; /* the furthest that the bench has trailed the real clock */
};

static void free_run(void *item)
{
    struct run *run = item;

    response_free(run->response);
    g_free(run->halt);
    g_free(run->printed);
    g_free(run);
}

void player_open(struct player *player, const struct access *access, const struct setup *setup,
                 struct rig *rig)
{
    *player = (struct player){access, setup, rig,
                              .responses =
                                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_run)};
    frame_audit_open(&player->audit, access);
    player->witnesses = g_new0(struct audit_witness, player->audit.messages->len);
}

void player_close(struct player *player)
{
    for (size_t i = 0; i < player->audit.messages->len; i++) {
        for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            experiment_free(player->witnesses[i].experiments[aspect]);
        }
    }
    g_free(player->witnesses);
    response_free(player->resting);
    frame_audit_close(&player->audit);
    g_hash_table_unref(player->responses);
}

static void note(struct take *take, unsigned gauge, int64_t time_us, int32_t reading)
{
    response_take(take->response, gauge, time_us - take->zero_us, reading);
}

/* With the key off, an ECU that has gone to sleep drives no fan. */
static void note_silence(struct take *take, unsigned gauge, int64_t time_us)
{
    note(take, gauge, time_us, take->key_is_off ? 0 : NO_FRAME);
    take->response->slept |= take->key_is_off;
    take->shown_us[gauge] = NEVER_US;
}

static void look_for_silence(struct take *take, unsigned gauge, int64_t time_us)
{
    int64_t cycle_us = take->cycles_us[gauge];

    if (cycle_us > 0 && take->shown_us[gauge] != NEVER_US &&
        time_us - take->shown_us[gauge] > silence_limit_us(cycle_us)) {
        note_silence(take, gauge, take->shown_us[gauge] + cycle_us);
    }
}

static void read_gauges(struct take *take)
{
    const struct bus_monitor *monitor = &take->bench->monitor;
    const struct access *access = take->player->access;
    dtc_set active_codes = monitor->seen.active_codes;

    for (unsigned gauge = 0; gauge < output_count; gauge++) {
        if (has_gauge(access->fan_gauges | access->fault_gauges, gauge) &&
            monitor->heard_us[gauge] == take->bench->now_us) {
            look_for_silence(take, gauge, take->bench->now_us);
            note(take, gauge, take->bench->now_us, monitor->seen.outputs[gauge]);
            take->shown_us[gauge] = take->bench->now_us;
            take->player->heard |= gauge_bit(gauge);
        }
    }
    if (active_codes != take->response->active_codes) {
        take->response->active_codes = active_codes;
        note(take, CODES_CHANNEL, take->bench->now_us, (active_codes & ~FOREIGN_CODE) != 0);
    }
}

static void see_frame(void *context, int64_t time_us, const struct frame *frame, bool sent)
{
    struct take *take = context;

    (void)sent;
    frame_audit_see(&take->player->audit, time_us - take->zero_us, frame);
}

static void see_change(void *context, int64_t time_us, const struct snapshot *before,
                       const struct snapshot *after)
{
    (void)time_us, (void)before, (void)after;
    frame_audit_see_change(&((struct take *)context)->player->audit);
}

static bool goes_on(struct take *take)
{
    const struct port *port = take->bench->port;

    if (port != NULL) {
        take->player->interrupted |= port->signalled;
        take->late_us = later_us(take->late_us, port->present_us - take->bench->now_us);
    }
    return !take->player->interrupted && !bench_is_halted(take->bench);
}

static void run_until(struct take *take, int64_t until_us)
{
    const struct bus_monitor *monitor = &take->bench->monitor;

    for (bool more = true; more && goes_on(take);) {
        more = bench_turn(take->bench, until_us);
        if (monitor->last_frame_us == take->bench->now_us ||
            monitor->seen.active_codes != take->response->active_codes) {
            read_gauges(take);
        }
    }
}

static void set_input(struct bench *bench, enum input input, double value)
{
    struct step *step = step_new(STEP_SET);

    g_array_append_vals(step->stimuli, &(struct stimulus){TARGET_INPUT, input, value, .path = NULL},
                        1);
    bench_act(bench, step);
    step_free(step);
}

static void set_fault(struct bench *bench, const struct com_message *message, enum tx_fault fault)
{
    struct step *step = step_new(STEP_RESTBUS_FAULT);

    step->message = g_strdup(message->name);
    step->fault = (struct fault){.target = TARGET_MESSAGE, .misbehaviour.kind = fault};
    bench_act(bench, step);
    step_free(step);
}

static void turn_key(struct take *take, bool is_off)
{
    if (is_off == take->key_is_off) {
        return;
    }
    take->key_is_off = is_off;
    frame_audit_restart(&take->player->audit, is_off);
    for (unsigned gauge = 0; gauge < output_count; gauge++) {
        if (take->cycles_us[gauge] > 0 && take->shown_us[gauge] == NEVER_US) {
            note(take, gauge, take->bench->now_us, is_off ? 0 : NO_FRAME);
        }
    }
}

static void play_move(struct take *take, const struct move *move, int64_t end_us)
{
    if (move_sets_fault(move)) {
        set_fault(take->bench, take->player->access->axes[move->input].row.message, move->fault);
    }
    if (!isnan(move->value)) {
        set_input(take->bench, move->input, move->value);
    }
    if (move->input == INPUT_IGNITION && !isnan(move->value)) {
        turn_key(take, move->value < IGNITION_RUN);
    }
    if (move->lasts_us == 0) {
        return;
    }
    run_until(take, take->zero_us + end_us);
    frame_audit_look(&take->player->audit, take->bench->now_us - take->zero_us);
    for (unsigned gauge = 0; gauge < output_count; gauge++) {
        look_for_silence(take, gauge, take->bench->now_us);
    }
}

static bool is_resting(const struct take *take)
{
    const struct access *access = take->player->access;

    return responses_end_apart(access, access->fan_gauges & take->player->heard, take->response,
                               take->player->resting) == 0;
}

/* An ECU that took no reset still has the timers and the latched faults of the last run. */
static void await_rest(struct take *take)
{
    struct bench *bench = take->bench;
    int64_t limit_us = bench->now_us + take->player->rest_wait_us;

    take->zero_us = NEVER_US;
    run_until(take, bench->now_us + take->player->access->pulse_us);
    if (!is_resting(take) && axis_carries(&take->player->access->axes[INPUT_IGNITION], 0)) {
        set_input(bench, INPUT_IGNITION, IGNITION_OFF);
        run_until(take, bench->now_us + KEY_CYCLE_US);
        set_input(bench, INPUT_IGNITION, IGNITION_RUN);
        run_until(take, bench->now_us + take->player->access->pulse_us);
    }
    while (!is_resting(take) && bench->now_us < limit_us && goes_on(take)) {
        run_until(take, bench->now_us + GLANCE_US);
    }
    take->zero_us = bench->now_us;
}

static void play_moves(struct take *take, const struct experiment *experiment)
{
    const struct access *access = take->player->access;
    struct bench *bench = take->bench;
    int64_t end_us = 0;

    for (enum input input = 0; input < access->axis_count; input++) {
        if (!isnan(experiment->start[input])) {
            set_input(bench, input, experiment->start[input]);
        }
    }
    if (bench->lineup.ecu == ECU_ON_BUS && take->player->resting != NULL) {
        await_rest(take);
    }
    frame_audit_restart(&take->player->audit, false);
    bench_add_observer(bench,
                       (struct bench_observer){take, .frame = see_frame, .changed = see_change});
    if (has_gauge(experiment->gauges, CODES_CHANNEL) && bench->node == NULL) {
        bench_read_codes(bench, bench->now_us);
    }
    for (size_t i = 0; i < experiment->moves->len && goes_on(take); i++) {
        end_us += move_at(experiment, i)->lasts_us;
        play_move(take, move_at(experiment, i), end_us);
    }
    if (bench->node != NULL || bench->monitor.heard_us[CODES_CHANNEL] >= 0) {
        take->player->heard |= gauge_bit(CODES_CHANNEL);
    }
}

/* With no experiment, the run does not count, and neither do the faults that it showed. */
static void keep_witnesses(struct player *player, const struct experiment *experiment)
{
    for (size_t i = 0; i < player->audit.messages->len; i++) {
        for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            struct experiment **witness = &player->witnesses[i].experiments[aspect];
            char **fault = &audited_at(&player->audit, i)->faults[aspect];

            if (*witness == NULL && experiment == NULL) {
                g_clear_pointer(fault, g_free);
            } else if (*witness == NULL && *fault != NULL) {
                *witness = experiment_copy(experiment);
            }
        }
    }
}

static struct take begin_take(struct player *player, struct bench *bench)
{
    const struct access *access = player->access;
    struct take take = {player, bench, response_new(), .zero_us = 0};

    for (unsigned gauge = 0; gauge < output_count; gauge++) {
        take.shown_us[gauge] = NEVER_US;
        if (has_gauge(access->fan_gauges | access->fault_gauges, gauge)) {
            take.cycles_us[gauge] = access_cycle_us(access, access->rows[gauge].message);
        }
        /* An ECU that sends only changes has said nothing while its fan is off. */
        response_take(take.response, gauge, 0, take.cycles_us[gauge] > 0 ? NO_FRAME : 0);
    }
    return take;
}

/* Returns NULL if it could not be played, or we were too late for it to be evidence. */
static struct run *play_afresh(struct player *player, const struct experiment *experiment)
{
    struct bench *bench = rig_begin(player->rig, player->setup, NULL, NULL, &player->problem);
    struct transcript printed = {0};

    if (bench == NULL) {
        player->broken = true;
        return NULL;
    }
    struct take take = begin_take(player, bench);
    struct run *run = g_new0(struct run, 1);

    if (bench->port != NULL && player->run_count == 0) {
        port_watch_signals(bench->port);
    }
    play_moves(&take, experiment);
    run->response = take.response;
    if (bench_is_halted(bench)) {
        run->halt = g_strdup(bench->halt.cause);
        run->halted_us = bench->halt.time_us - take.zero_us;
    }
    player->played_us += bench->now_us;
    player->run_count++;
    player->broken = !rig_end(player->rig, &printed, &player->problem);
    run->printed = transcript_text(&printed, PRINTED_LINES);
    transcript_clear(&printed);
    player->late_us = take.late_us;
    if (take.late_us > later_us(player->access->tolerance_us, USUAL_JITTER_US)) {
        free_run(run);
        run = NULL;
    }
    keep_witnesses(player, run != NULL ? experiment : NULL);
    return run;
}

const struct run *player_play(struct player *player, const struct experiment *experiment)
{
    g_autofree char *key = experiment_key(experiment);
    struct run *run = g_hash_table_lookup(player->responses, key);

    for (int tries = 1; run == NULL && !player_has_stopped(player); tries++) {
        run = play_afresh(player, experiment);
        if (run != NULL) {
            g_hash_table_insert(player->responses, g_steal_pointer(&key), run);
        } else if (tries == TRIES_MAX && !player->broken) {
            player->broken =
                !fail_outside(&player->problem,
                              "this computer fell behind the bus in %d runs in a row, by %s in the "
                              "last; give it less to do, or raise --tolerance",
                              TRIES_MAX, duration_text(player->late_us).text);
        }
    }
    return player_has_stopped(player) ? NULL : run;
}
