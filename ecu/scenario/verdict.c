#include "scenario/verdict.h"

#include <stdlib.h>

#include "scenario/channel.h"
#include "scenario/readings.h"

/* On a bus, a frame this soon after an action may have set out before the ECU knew of it. */
#define REACTION_US (50 * US_PER_MS)

/* On a real bus, a failure this near the end of a time may be no more than jitter. */
#define JITTER_US (50 * US_PER_MS)

/* So that a silence is noticed where nothing else is due. */
#define LOOK_AGAIN_US (100 * US_PER_MS)

/* One step's expectations, while they are being judged. */
struct trial {
    struct verdict *verdict;
    struct bench *bench;
    const struct expectation *expectations;
    size_t count;
    int64_t start_us;
    /* What was heard earlier is no evidence: from our node or the restbus, and from any other. */
    int64_t own_from_us;
    int64_t foreign_from_us;
};

typedef bool predicate(const struct trial *trial, const struct expectation *expectation);

static bool is_absence(const struct expectation *expectation)
{
    return expectation->subject == SUBJECT_PRESENT && expectation->value == 0;
}

static int64_t evidence_from_us(const struct trial *trial, struct channel channel)
{
    return channel_is_foreign(trial->bench, channel) ? trial->foreign_from_us : trial->own_from_us;
}

static bool has_evidence(const struct trial *trial, const struct expectation *expectation)
{
    const struct bench *bench = trial->bench;
    struct channel channel = channel_of(bench, expectation);
    int64_t from_us = evidence_from_us(trial, channel);

    if (!channel.exists || channel.heard_us >= from_us ||
        channel_has_skipped(bench, expectation, trial->own_from_us)) {
        return true;
    }
    if (is_absence(expectation)) {
        return bench->now_us - later_us(trial->start_us, from_us) >=
               ABSENT_CYCLES * channel.message->cycle_us;
    }
    return channel.heard_us >= 0 && channel_is_up_to_date(bench, expectation);
}

static bool always(const struct trial *trial, const struct expectation *expectation)
{
    (void)trial;
    (void)expectation;
    return true;
}

static bool is_met(const struct trial *trial, const struct expectation *expectation)
{
    return expectation_is_met(trial->bench, expectation) && has_evidence(trial, expectation);
}

static bool all(const struct trial *trial, predicate *holds)
{
    for (size_t i = 0; i < trial->count; i++) {
        if (!holds(trial, &trial->expectations[i])) {
            return false;
        }
    }
    return true;
}

static bool reject(struct verdict *verdict, const char *expected, char *actual)
{
    verdict->mismatch.expected = expected;
    verdict->mismatch.actual = actual;
    verdict->mismatch.time_us = verdict->bench->now_us;
    return false;
}

static bool check_for_silence(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];
        struct channel channel = channel_of(trial->bench, each);

        if (!is_absence(each) &&
            channel_is_silent(channel, trial->start_us, trial->bench->now_us)) {
            return reject(trial->verdict, each->text, describe_silence(channel));
        }
    }
    return true;
}

static bool reject_unmet(const struct trial *trial, const struct expectation *unmet)
{
    struct channel channel = channel_of(trial->bench, unmet);
    bool never_heard = channel.exists && channel.heard_us < 0;

    return reject(trial->verdict, unmet->text,
                  never_heard ? describe_silence(channel) : describe_reading(trial->bench, unmet));
}

static bool check(const struct trial *trial, predicate *counts)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];

        if (!expectation_is_met(trial->bench, each) && counts(trial, each)) {
            return reject_unmet(trial, each);
        }
    }
    return true;
}

static bool await_evidence(const struct trial *trial)
{
    while (!all(trial, has_evidence)) {
        if (bench_is_halted(trial->bench) || !check_for_silence(trial)) {
            return false;
        }
        bench_turn(trial->bench, trial->bench->now_us + LOOK_AGAIN_US);
    }
    return true;
}

/* An ECU that has died keeps every output as it was, so that proves nothing without a new frame. */
static bool await_sign_of_life(const struct trial *trial)
{
    int64_t end_us = trial->bench->now_us;

    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];
        struct trial one = {trial->verdict, trial->bench, each, 1, trial->start_us, end_us, end_us};
        struct channel channel = channel_of(trial->bench, each);

        if (!is_absence(each) && !is_being_sent(trial->bench, channel) &&
            !channel_is_on_time(trial->bench, channel) && !await_evidence(&one)) {
            return false;
        }
    }
    return true;
}

/* Another node has `reaction_us` to follow an action, and all of its times are `margin_us` off. */
static struct trial begin_trial(struct verdict *verdict, const struct expectation *expectations,
                                size_t count, int64_t reaction_us, int64_t margin_us)
{
    struct bench *bench = verdict->bench;
    struct trial trial = {.verdict = verdict,
                          .bench = bench,
                          .expectations = expectations,
                          .count = count,
                          .start_us = bench->now_us,
                          .own_from_us = bench->now_us + 1,
                          .foreign_from_us =
                              later_us(verdict->acted_us + reaction_us, verdict->timed_us) +
                              margin_us};

    for (size_t i = 0; i < trial.count; i++) {
        const struct expectation *each = &trial.expectations[i];

        if (channel_of(bench, each).exists && channel_of(bench, each).message == NULL) {
            bench_read_codes(bench, later_us(trial.start_us, trial.foreign_from_us));
        }
    }
    return trial;
}

static bool end_trial(const struct trial *trial, bool passed)
{
    bench_read_codes(trial->bench, NEVER_US);
    return passed;
}

static bool hold_until(struct trial *trial, int64_t end_us)
{
    for (bool more = true; more;) {
        if (!check(trial, has_evidence)) {
            return false;
        }
        more = bench_turn(trial->bench, end_us - 1);
        if (!check_for_silence(trial)) {
            return false;
        }
    }
    return true;
}

static bool is_near(const struct bench *bench, int64_t time_us, int64_t end_us)
{
    return bench->lineup.bus != NULL && llabs(time_us - end_us) <= JITTER_US;
}

bool verdict_throughout(struct verdict *verdict, const struct step *step, int64_t end_us)
{
    struct bench *bench = verdict->bench;
    bool lasts = end_us > bench->now_us;
    /* The middle of a time is always judged, and not some moment after its end. */
    int64_t tolerance_us =
        earlier_us(bench->lineup.tolerance_us, lasts ? (end_us - bench->now_us) / 2 : NEVER_US);
    struct trial trial = begin_trial(verdict, (void *)step->expectations->data,
                                     step->expectations->len, REACTION_US, tolerance_us);
    bool passed = (!lasts || hold_until(&trial, end_us - tolerance_us)) && await_evidence(&trial) &&
                  check(&trial, always);

    if (!passed) {
        verdict->mismatch.may_be_jitter =
            (lasts && is_near(bench, bench->now_us, end_us - tolerance_us)) ||
            (verdict->timed_us > verdict->acted_us &&
             is_near(bench, bench->now_us, trial.foreign_from_us));
    }
    return end_trial(&trial, passed && (!lasts || await_sign_of_life(&trial)));
}

/* Until its first frame, a signal has no value that could have been right in time. A list of codes
 * is heard only when we ask, so an old one says nothing of the time since. */
static bool was_heard(const struct trial *trial, const struct expectation *expectation)
{
    struct channel channel = channel_of(trial->bench, expectation);

    return !channel.exists ||
           channel.heard_us >= (channel.message != NULL ? 0 : trial->foreign_from_us);
}

/* Conditions fail in their order, whether for a wrong reading or for none. An absence shows only
 * with time. */
static bool check_in_time(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];

        if (is_absence(each)) {
            continue;
        }
        if (!was_heard(trial, each)) {
            return reject(trial->verdict, each->text,
                          describe_nothing_in_time(channel_of(trial->bench, each),
                                                   trial->bench->now_us - trial->start_us));
        }
        if (!expectation_is_met(trial->bench, each)) {
            return reject_unmet(trial, each);
        }
    }
    return true;
}

static bool await_all_met(const struct trial *trial, int64_t end_us)
{
    while (!all(trial, is_met) && bench_turn(trial->bench, end_us)) {
    }
    return all(trial, is_met);
}

bool verdict_within(struct verdict *verdict, const struct step *step)
{
    struct bench *bench = verdict->bench;
    struct trial trial =
        begin_trial(verdict, (void *)step->expectations->data, step->expectations->len, 0, 0);
    int64_t end_us = trial.start_us + step->duration_us + bench->lineup.tolerance_us;

    if (await_all_met(&trial, end_us)) {
        return end_trial(&trial, true);
    }
    if (!check_in_time(&trial)) {
        verdict->mismatch.may_be_jitter =
            bench->lineup.bus != NULL && await_all_met(&trial, end_us + JITTER_US);
        return end_trial(&trial, false);
    }
    for (size_t i = 0; i < trial.count; i++) {
        const struct expectation *each = &trial.expectations[i];

        /* Its last frame may have come in time. */
        if (is_absence(each) && !expectation_is_met(bench, each)) {
            trial.own_from_us = trial.foreign_from_us = bench->now_us + 1;
        }
    }
    /* What was true by then needs no new frame in time, but it does need one. */
    return end_trial(&trial, await_evidence(&trial) && check(&trial, always));
}

static bool await_any_frame(struct verdict *verdict, const struct query *query)
{
    struct expectation alive = {.subject = SUBJECT_ALIVE, .text = query->reply_text};
    struct trial trial = begin_trial(verdict, &alive, 1, 0, 0);

    return await_sign_of_life(&trial);
}

bool verdict_reply(struct verdict *verdict, const struct query *query)
{
    struct bench *bench = verdict->bench;

    if (query->clears_codes) {
        return bench->dut_took_clear || reject(verdict, query->reply_text,
                                               bench->code_reader.protocol == CODES_BY_J1939
                                                   ? g_strdup("no ACK to DM11 and DM3")
                                                   : describe_reply(&bench->tester));
    }
    if (!reply_matches(&bench->tester, &query->reply)) {
        return reject(verdict, query->reply_text, describe_reply(&bench->tester));
    }
    return query->reply.count > 0 || await_any_frame(verdict, query);
}
