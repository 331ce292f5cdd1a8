#include "scenario/verdict.h"

#include "base/units.h"
#include "scenario/conditions.h"
#include "scenario/readings.h"

/* On a bus, a frame this soon after an action may have set out before the ECU knew of it. */
#define REACTION_US (50 * US_PER_MS)

#define SILENCE_MIN_US US_PER_S
#define CODES_SILENCE_US (2 * TESTER_PATIENCE_US)

enum {
    SILENCE_CYCLES = 5,
    NO_CHANNEL = CHANNEL_COUNT,
};

/* One step's expectations, while they are being judged. */
struct trial {
    struct verdict *verdict;
    struct bench *bench;
    const struct expectation *expectations;
    size_t count;
    int64_t start_us;
    int64_t news_from_us; /* what was heard earlier is no evidence */
};

static bool has_dut(const struct bench *bench)
{
    return bench->node == NULL;
}

static size_t channel_of(const struct bench *bench, const struct expectation *expectation)
{
    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return message_carrying(&bench->setup->node.table, expectation->which);
    case SUBJECT_ACTIVE_CODES:
    case SUBJECT_STORED_CODES:
        return has_dut(bench) ? CODES_CHANNEL : NO_CHANNEL;
    case SUBJECT_CAR_COOLANT: /* it is only as good as the fan speeds that the car has heard */
        return has_dut(bench) ? message_carrying(&bench->setup->node.table, OUTPUT_FAN1_SPEED)
                              : NO_CHANNEL;
    default:
        return NO_CHANNEL;
    }
}

static bool has_news(const struct trial *trial, const struct expectation *expectation)
{
    const struct bench *bench = trial->bench;
    size_t channel = channel_of(bench, expectation);

    if (channel == NO_CHANNEL || bench->monitor.heard_us[channel] >= trial->news_from_us) {
        return true;
    }
    /* Our own node holds a change back for up to 10 ms. If it holds none, no time need pass. */
    return !has_dut(bench) && bench->monitor.heard_us[channel] >= 0 &&
           bench->monitor.seen.outputs[expectation->which] ==
               bench->node->control.status.outputs[expectation->which];
}

static bool is_met(const struct trial *trial, const struct expectation *expectation)
{
    return expectation_is_met(trial->bench, expectation) && has_news(trial, expectation);
}

static bool all(const struct trial *trial,
                bool (*holds)(const struct trial *, const struct expectation *))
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

static char *describe_silence(const struct bench *bench, size_t channel)
{
    GString *text = g_string_new("");

    if (channel == CODES_CHANNEL) {
        g_string_append_printf(text, "no list of codes in answer to 19 02");
    } else {
        const struct frame *message = &bench->setup->node.table.messages[channel].start;

        g_string_append_printf(text, "no frame %0*X of %d bytes", message->extended ? 8 : 3,
                               message->id, message->length);
    }
    if (bench->monitor.heard_us[channel] >= 0) {
        g_string_append_printf(text, " since %.3f s", in_seconds(bench->monitor.heard_us[channel]));
    }
    g_string_append_printf(text, "; is the ECU running, on this bus and with these IDs?");
    return g_string_free(text, false);
}

static bool is_silent(const struct trial *trial, size_t channel)
{
    const struct bench *bench = trial->bench;
    int64_t limit_us =
        channel == CODES_CHANNEL
            ? CODES_SILENCE_US
            : later_us(SILENCE_CYCLES * bench->setup->node.table.messages[channel].cycle_us,
                       SILENCE_MIN_US);

    return bench->now_us - later_us(bench->monitor.heard_us[channel], trial->start_us) > limit_us;
}

static bool check_for_silence(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];
        size_t channel = channel_of(trial->bench, each);

        if (channel != NO_CHANNEL && is_silent(trial, channel)) {
            return reject(trial->verdict, each->text, describe_silence(trial->bench, channel));
        }
    }
    return true;
}

static bool reject_unmet(const struct trial *trial, const struct expectation *unmet)
{
    size_t channel = channel_of(trial->bench, unmet);
    bool never_heard = channel != NO_CHANNEL && trial->bench->monitor.heard_us[channel] < 0;

    return reject(trial->verdict, unmet->text,
                  never_heard ? describe_silence(trial->bench, channel)
                              : describe_reading(trial->bench, unmet));
}

static bool check(const struct trial *trial, bool with_news_only)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];

        if (!expectation_is_met(trial->bench, each) && (!with_news_only || has_news(trial, each))) {
            return reject_unmet(trial, each);
        }
    }
    return true;
}

static bool await_news(const struct trial *trial)
{
    while (!all(trial, has_news)) {
        if (!check_for_silence(trial)) {
            return false;
        }
        bench_turn(trial->bench, NEVER_US);
    }
    return true;
}

/* An ECU that has died keeps every output as it was, so that proves nothing without a new frame. */
static bool await_sign_of_life(struct trial *trial)
{
    trial->news_from_us = trial->bench->now_us;
    return !has_dut(trial->bench) || await_news(trial);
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
                          .news_from_us = bench->now_us + 1};

    if (has_dut(bench)) {
        trial.news_from_us = later_us(verdict->acted_us + reaction_us, verdict->timed_us);
    }
    for (size_t i = 0; i < trial.count; i++) {
        const struct expectation *each = &trial.expectations[i];

        if (channel_of(bench, each) == CODES_CHANNEL) {
            bench->codes_due_us = later_us(trial.start_us, trial.news_from_us);
        }
    }
    return trial;
}

static bool end_trial(const struct trial *trial, bool passed)
{
    trial->bench->codes_due_us = NEVER_US;
    return passed;
}

static bool hold_until(struct trial *trial, int64_t end_us)
{
    for (bool more = true; more;) {
        if (!check(trial, true)) {
            return false;
        }
        more = bench_turn(trial->bench, end_us - 1);
        if (has_dut(trial->bench) && !check_for_silence(trial)) {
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

    return end_trial(&trial, (!lasts || hold_until(&trial, end_us)) && await_news(&trial) &&
                                 check(&trial, false) && (!lasts || await_sign_of_life(&trial)));
}

bool verdict_within(struct verdict *verdict, const struct step *step)
{
    struct trial trial =
        begin_trial(verdict, (void *)step->expectations->data, step->expectations->len, 0);

    while (!all(&trial, is_met) && bench_turn(trial.bench, trial.start_us + step->duration_us)) {
    }
    /* What was true all along needs no frame in time, but it does need one. */
    return end_trial(&trial, check(&trial, false) && await_news(&trial) && check(&trial, false));
}

static bool await_any_output(struct verdict *verdict, const struct query *query)
{
    const struct message_table *table = &verdict->bench->setup->node.table;
    struct expectation any = {.subject = SUBJECT_OUTPUT, .text = query->reply_text};

    while (any.which < output_count && message_carrying(table, any.which) == table->message_count) {
        any.which++;
    }
    struct trial trial = begin_trial(verdict, &any, any.which < output_count, 0);

    return await_sign_of_life(&trial);
}

bool verdict_reply(struct verdict *verdict, const struct query *query)
{
    struct bench *bench = verdict->bench;

    if (!reply_matches(&bench->tester, &query->reply)) {
        return reject(verdict, query->reply_text, describe_reply(&bench->tester));
    }
    return query->reply.count > 0 || await_any_output(verdict, query);
}
