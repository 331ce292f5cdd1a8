#include "replay/log_clock.h"

#include "base/units.h"
#include "base/wording.h"
#include "formats/log/common/looping_clock.h"

/* A smaller step back is frames out of order. A clock that stays back this long has restarted. */
#define STEP_BACK_US US_PER_S

enum {
    STALE_FRAMES_MAX = 8192,
    RISES_IN_A_TURN_MIN = 3,
    WARNINGS_MAX = 10,
    STILL_FRAMES_MIN = 20,     /* fewer may well share a time */
    NEAR_PARTS_OF_A_TURN = 60, /* a second of a minute, or 24 minutes of a day */
};

const char *const step_back_names[STEP_BACK_GUESS] = {[STEP_BACK_RESTART] = "restart",
                                                      [STEP_BACK_CONTINUE] = "continue",
                                                      [STEP_BACK_STALE] = "stale"};

struct log_clock log_clock_start(int64_t log_us, enum step_back rule)
{
    return (struct log_clock){.rule = rule, .offset_us = log_us, .last_log_us = log_us};
}

static void G_GNUC_PRINTF(3, 4)
    warn(struct log_clock *clock, const struct lookahead *lookahead, const char *format, ...)
{
    struct log_position position = lookahead_position(lookahead);
    va_list arguments;

    if (++clock->warnings <= WARNINGS_MAX) {
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);

        va_end(arguments);
        tell_user("%s:%ld: %s", position.name, position.line, text);
    }
}

static void set_to(struct log_clock *clock, int64_t now_us, int64_t log_us)
{
    clock->now_us = now_us;
    clock->offset_us = log_us - now_us;
    clock->last_log_us = log_us;
}

/* The drive goes on at that time, whatever the stamp says. */
static void carry_on(struct log_clock *clock, int64_t now_us, int64_t log_us)
{
    clock->lost_us += clock->offset_us - (log_us - now_us);
    set_to(clock, now_us, log_us);
}

static void leap(struct log_clock *clock, int64_t log_us, const struct lookahead *lookahead)
{
    int64_t gap_us = log_us - clock->offset_us - clock->now_us;

    clock->counts.skipped_us += gap_us - CLOCK_GAP_MAX_US;
    set_to(clock, clock->now_us + CLOCK_GAP_MAX_US, log_us);
    warn(clock, lookahead,
         "time jumps over a gap of %s; its first 15 min were run and the rest is skipped, so the "
         "timeline goes on at %.3f s",
         duration_text(gap_us).text, in_seconds(clock->now_us));
}

/* How many frames, this one included, come before the clock jumps to where it was; 0 if it stays
 * back. */
static long count_stale(const struct log_clock *clock, struct stamp stamp,
                        struct lookahead *lookahead)
{
    int64_t log_us = stamp.log_us;
    int64_t reached_us = clock->now_us + clock->offset_us;
    int64_t previous_us = log_us;
    int64_t next_us;
    GList *place = NULL;

    for (long count = 1; count <= STALE_FRAMES_MAX; count++) {
        if (!lookahead_peek(lookahead, &place, &next_us)) {
            /* The next log may bring the jump, unless this is a clock that has begun again. */
            return stamp.more_logs_follow && stamp.place == WITHIN_A_LOG && log_us >= STEP_BACK_US
                       ? count
                       : 0;
        }
        if (next_us >= reached_us && next_us - previous_us >= (reached_us - log_us) / 2) {
            return count;
        }
        if (next_us - log_us >= STEP_BACK_US || previous_us - next_us >= STEP_BACK_US) {
            break;
        }
        previous_us = next_us;
    }
    return 0;
}

/* The period of an adapter's counter that this step back fits, or 0: slcan's minute, 16 bits of
 * milliseconds, 32 bits of microseconds. A stamp of exactly zero is a log that begins. */
static int64_t wrap_period_us(const struct log_clock *clock, int64_t log_us)
{
    static const int64_t periods_us[] = {60 * US_PER_S, 65536 * US_PER_MS, INT64_C(1) << 32};
    int64_t reached_us = clock->now_us + clock->offset_us;

    for (size_t i = 0; i < G_N_ELEMENTS(periods_us); i++) {
        if (reached_us < periods_us[i] &&
            turns_to_reach_us(reached_us, log_us, periods_us[i], STEP_BACK_US) > 0 &&
            (log_us > 0 || (log_us == 0 && clock->rule == STEP_BACK_CONTINUE))) {
            return periods_us[i];
        }
    }
    return 0;
}

/* A clock that starts with the log has counted the time to its first frame, unless it starts with
 * that frame. Then the frame's own cycle is the best that is known. */
static void follow_on(struct log_clock *clock, struct stamp stamp)
{
    bool counts_gap =
        stamp.place == FIRST_OF_NEXT_LOG && stamp.log_us > 0 && stamp.log_us < STEP_BACK_US;
    int64_t gap_us = counts_gap ? stamp.log_us : stamp.due_us - clock->now_us;

    carry_on(clock, clock->now_us + CLAMP(gap_us, 0, STEP_BACK_US), stamp.log_us);
}

static bool take_as_stale(struct log_clock *clock, struct stamp stamp, struct lookahead *lookahead)
{
    if (clock->rule == STEP_BACK_GUESS && clock->stale_to_come == 0) {
        clock->stale_to_come = count_stale(clock, stamp, lookahead);
        if (clock->stale_to_come > 0 && clock->counts.stale_stamps == 0) {
            warn(clock, lookahead,
                 "time steps back by %s and returns, so the stamps are taken as stale, here and "
                 "wherever it does so again; if the car was restarted, add --step-back restart",
                 duration_text(clock->last_log_us - stamp.log_us).text);
        }
    }
    if (clock->stale_to_come == 0 && clock->rule != STEP_BACK_STALE) {
        return false;
    }
    clock->stale_to_come -= clock->stale_to_come > 0;
    clock->counts.stale_stamps++;
    return true;
}

static bool step_back(struct log_clock *clock, struct stamp stamp, struct lookahead *lookahead)
{
    bool guesses = clock->rule == STEP_BACK_GUESS;
    struct duration_text back = duration_text(clock->last_log_us - stamp.log_us);
    int64_t period_us = stamp.place == WITHIN_A_LOG ? wrap_period_us(clock, stamp.log_us) : 0;

    if (clock->rule == STEP_BACK_RESTART ||
        (guesses && stamp.place == WITHIN_A_LOG && period_us == 0)) {
        set_to(clock, clock->now_us, stamp.log_us);
        clock->counts.restarts++;
        warn(clock, lookahead,
             "time steps back by %s; a new operation cycle starts, at %.3f s of the timeline%s",
             back.text, in_seconds(clock->now_us),
             guesses ? "; if only the clock started again, add --step-back continue" : "");
        return true;
    }
    if (period_us > 0) {
        carry_on(clock, stamp.log_us + period_us - clock->offset_us, stamp.log_us);
    } else {
        follow_on(clock, stamp);
    }
    if (guesses && period_us > 0) {
        warn(clock, lookahead,
             "the clock is taken to wrap at %.10g s, so the drive goes on; if the car was "
             "restarted, add --step-back restart",
             in_seconds(period_us));
    } else if (guesses) {
        warn(clock, lookahead,
             "it starts %s before the log before it ends, so it is taken to follow on, at %.3f s "
             "of the timeline; if it does not, check the order, or add --each or --step-back "
             "restart",
             back.text, in_seconds(clock->now_us));
    }
    return false;
}

/* Frames out of order step back too, but their clock goes on past its first second. */
static bool stays_within_a_second(int64_t log_us, struct lookahead *lookahead)
{
    GList *place = NULL;
    long rises = 0;
    long falls = 0;

    for (int64_t next_us;
         rises + falls < STALE_FRAMES_MAX && lookahead_peek(lookahead, &place, &next_us);
         log_us = next_us) {
        if (next_us >= US_PER_S) {
            return false;
        }
        if (log_us - next_us > US_PER_S / 2) {
            break;
        }
        rises += next_us >= log_us;
        falls += next_us < log_us;
    }
    return rises >= RISES_IN_A_TURN_MIN * (falls + 1);
}

/* Some programs keep only the fraction of each second. */
static bool take_as_next_second(struct log_clock *clock, struct stamp stamp,
                                struct lookahead *lookahead)
{
    int64_t reached_us = clock->now_us + clock->offset_us;
    bool may_wrap = clock->rule == STEP_BACK_GUESS || clock->rule == STEP_BACK_CONTINUE;

    if (!may_wrap || stamp.log_us < 0 || reached_us >= US_PER_S ||
        turns_to_reach_us(reached_us, stamp.log_us, US_PER_S, US_PER_S / 2) == 0 ||
        (!clock->has_only_fractions && !stays_within_a_second(stamp.log_us, lookahead))) {
        return false;
    }
    if (!clock->has_only_fractions) {
        warn(clock, lookahead,
             "its stamps start again every second, so a second is added each time that they do");
    }
    clock->has_only_fractions = true;
    carry_on(clock, stamp.log_us + US_PER_S - clock->offset_us, stamp.log_us);
    return true;
}

bool log_clock_break(struct log_clock *clock, struct stamp stamp, struct lookahead *lookahead)
{
    int64_t back_us = clock->last_log_us - stamp.log_us;
    /* Its stamp is nearer to zero than to where the last log ended. */
    bool has_own_clock = stamp.place == FIRST_OF_NEXT_LOG && stamp.log_us >= 0 &&
                         stamp.log_us < MIN(back_us, STEP_BACK_US);

    if (stamp.place == FIRST_OF_NEXT_LOOP) {
        follow_on(clock, stamp);
        return false;
    }
    if (stamp.log_us > clock->offset_us + clock->now_us) {
        leap(clock, stamp.log_us, lookahead);
        return false;
    }
    if (stamp.place == WITHIN_A_LOG && take_as_next_second(clock, stamp, lookahead)) {
        return false;
    }
    /* The node waits for the log, so frames out of order add no time. */
    if (back_us < STEP_BACK_US && !has_own_clock && clock->stale_to_come == 0) {
        clock->small_steps_back += back_us > 0;
        clock->last_log_us = stamp.log_us;
        return false;
    }
    return (has_own_clock || !take_as_stale(clock, stamp, lookahead)) &&
           step_back(clock, stamp, lookahead);
}

static void carry_turns(struct log_clock *clock, int64_t log_us, const struct lookahead *lookahead)
{
    int64_t period_us = lookahead_position(lookahead).clock_period_us;
    int64_t reached_us = clock->now_us + clock->offset_us;

    if (period_us > 0 && period_us == clock->period_us) {
        int64_t turns_us =
            turns_to_reach_us(reached_us, log_us, period_us, period_us / NEAR_PARTS_OF_A_TURN);

        if (turns_us > 0) {
            carry_on(clock, clock->now_us, reached_us - turns_us);
            warn(clock, lookahead,
                 "its clock, which starts again every %.0f s, is taken to run on from the log "
                 "before; if it is another drive, add --each",
                 in_seconds(period_us));
        }
    }
    clock->period_us = period_us;
    clock->may_be_gaps = lookahead_position(lookahead).stamps_may_be_gaps;
}

void log_clock_enter(struct log_clock *clock, struct stamp stamp, const struct lookahead *lookahead)
{
    struct log_position position = lookahead_position(lookahead);
    int64_t reached_us = clock->now_us + clock->offset_us;
    int64_t later_by_us = position.start_us - clock->start_us;
    bool runs_on = position.start_may_be_late && stamp.log_us >= reached_us;

    if (stamp.place == FIRST_OF_NEXT_LOG) {
        carry_turns(clock, stamp.log_us, lookahead);
        if (clock->start_us > 0 && later_by_us > 0 && !runs_on) {
            carry_on(clock, clock->now_us, reached_us - later_by_us);
        }
    }
    clock->start_us = position.start_us;
}

bool log_clock_end(const struct log_clock *clock, const char *name, long frames,
                   struct problem *problem)
{
    long steps_back = clock->small_steps_back;
    bool is_jumbled = steps_back > 2 && steps_back * 4 > frames;
    bool stands = frames >= STILL_FRAMES_MIN && !log_clock_has_moved(clock);

    if (clock->warnings > WARNINGS_MAX) {
        tell_user("%s: time steps back or jumps %ld times in all", name, clock->warnings);
    }
    if (clock->may_be_gaps && clock->now_us < STEP_BACK_US && frames >= STILL_FRAMES_MIN &&
        (is_jumbled || stands)) {
        return fail_at(problem, name, 0,
                       "its stamps put all %ld frames in %s, and keep stepping back or standing "
                       "still; if they "
                       "are gaps between frames, add --stamps relative, or else --stamps absolute",
                       frames, duration_text(clock->now_us).text);
    }
    if (is_jumbled || stands) {
        tell_user("%s: time stands still or steps back at many of its frames; if the stamps are "
                  "gaps between frames, add --stamps relative",
                  name);
    }
    return true;
}
