#include "scenario/verdict.h"

#include "scenario/channel.h"
#include "scenario/readings.h"

/* On a bus, a frame this soon after an action may have set out before the ECU knew of it. */
#define REACTION_US (50 * US_PER_MS)

/* So that a silence is noticed where nothing else is due. */
#define LOOK_AGAIN_US (100 * US_PER_MS)

/* One step's expectations, while they are being judged. */
struct trial {
    struct verdict *verdict;
    struct bench *bench;
    const struct expectation *expectations;
    size_t count;
    int64_t start_us;
    int64_t evidence_from_us; /* what was heard earlier is no evidence */
    int64_t quiet_from_us;    /* a message is absent if it stays away from then on */
};

typedef bool predicate(const struct trial *trial, const struct expectation *expectation);

static bool has_dut(const struct bench *bench)
{
    return bench->node == NULL;
}

static bool is_absence(const struct expectation *expectation)
{
    return expectation->subject == SUBJECT_PRESENT && expectation->value == 0;
}

static bool has_evidence(const struct trial *trial, const struct expectation *expectation)
{
    const struct bench *bench = trial->bench;
    struct channel channel = channel_of(bench, expectation);

    if (!channel.exists || channel.heard_us >= trial->evidence_from_us) {
        return true;
    }
    if (is_absence(expectation)) {
        return bench->now_us - trial->quiet_from_us >= ABSENT_CYCLES * channel.message->cycle_us;
    }
    return channel.heard_us >= 0 && channel_is_up_to_date(bench, expectation);
}

static bool always(const struct trial *trial, const struct expectation *expectation)
{
    (void)trial;
    (void)expectation;
    return true;
}

/* A watch knows nothing until its first frame, and an absence shows only with time. */
static bool is_known_now(const struct trial *trial, const struct expectation *expectation)
{
    return expectation->path == NULL ||
           (!is_absence(expectation) && (expectation->subject == SUBJECT_PRESENT ||
                                         channel_of(trial->bench, expectation).heard_us >= 0));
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
        if (!check_for_silence(trial)) {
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

        if (!is_absence(each) && !is_being_sent(trial->bench, channel_of(trial->bench, each)) &&
            !await_evidence(&one)) {
            return false;
        }
    }
    return true;
}

static struct trial begin_trial(struct verdict *verdict, const struct expectation *expectations,
                                size_t count, int64_t reaction_us)
{
    struct bench *bench = verdict->bench;
    struct trial trial = {.verdict = verdict,
                          .bench = bench,
                          .expectations = expectations,
                          .count = count,
                          .start_us = bench->now_us,
                          .evidence_from_us = bench->now_us + 1};

    if (has_dut(bench)) {
        trial.evidence_from_us = later_us(verdict->acted_us + reaction_us, verdict->timed_us);
    }
    trial.quiet_from_us = later_us(trial.start_us, trial.evidence_from_us);
    for (size_t i = 0; i < trial.count; i++) {
        const struct expectation *each = &trial.expectations[i];

        if (channel_of(bench, each).exists && channel_of(bench, each).message == NULL) {
            bench_read_codes(bench, later_us(trial.start_us, trial.evidence_from_us));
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

bool verdict_throughout(struct verdict *verdict, const struct step *step, int64_t end_us)
{
    struct trial trial = begin_trial(verdict, (void *)step->expectations->data,
                                     step->expectations->len, REACTION_US);
    bool lasts = end_us > trial.start_us;

    return end_trial(&trial, (!lasts || hold_until(&trial, end_us)) && await_evidence(&trial) &&
                                 check(&trial, always) && (!lasts || await_sign_of_life(&trial)));
}

bool verdict_within(struct verdict *verdict, const struct step *step)
{
    struct trial trial =
        begin_trial(verdict, (void *)step->expectations->data, step->expectations->len, 0);

    while (!all(&trial, is_met) && bench_turn(trial.bench, trial.start_us + step->duration_us)) {
    }
    for (size_t i = 0; i < trial.count; i++) {
        const struct expectation *each = &trial.expectations[i];

        /* Its last frame may have come in time. */
        if (is_absence(each) && !expectation_is_met(trial.bench, each)) {
            trial.quiet_from_us = trial.evidence_from_us = trial.bench->now_us + 1;
        }
    }
    /* What was true all along needs no frame in time, but it does need one. */
    return end_trial(&trial, check(&trial, is_known_now) && await_evidence(&trial) &&
                                 check(&trial, always));
}

static bool await_any_frame(struct verdict *verdict, const struct query *query)
{
    struct expectation alive = {.subject = SUBJECT_ALIVE, .text = query->reply_text};
    struct trial trial = begin_trial(verdict, &alive, 1, 0);

    return await_sign_of_life(&trial);
}

bool verdict_reply(struct verdict *verdict, const struct query *query)
{
    struct bench *bench = verdict->bench;

    if (!reply_matches(&bench->tester, &query->reply)) {
        return reject(verdict, query->reply_text, describe_reply(&bench->tester));
    }
    return query->reply.count > 0 || await_any_frame(verdict, query);
}
