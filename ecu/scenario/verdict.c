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

static bool on_bus(const struct bench *bench)
{
    return bench->dut_port->node == NULL;
}

static size_t channel_of(const struct bench *bench, const struct expectation *expectation)
{
    switch (expectation->subject) {
    case SUBJECT_OUTPUT:
        return message_carrying(&bench->setup->table, expectation->which);
    case SUBJECT_ACTIVE_CODES:
    case SUBJECT_STORED_CODES:
        return on_bus(bench) ? CODES_CHANNEL : NO_CHANNEL;
    case SUBJECT_CAR_COOLANT: /* it is only as good as the fan speeds that the car has heard */
        return on_bus(bench) ? message_carrying(&bench->setup->table, OUTPUT_FAN1_SPEED)
                             : NO_CHANNEL;
    default:
        return NO_CHANNEL;
    }
}

static bool has_news(const struct trial *trial, const struct expectation *expectation)
{
    const struct bench *bench = trial->bench;
    size_t channel = channel_of(bench, expectation);

    if (channel == NO_CHANNEL || bench->heard_us[channel] >= trial->news_from_us) {
        return true;
    }
    /* Our own node holds a change back for up to 10 ms. If it holds none, no time need pass. */
    return !on_bus(bench) && bench->heard_us[channel] >= 0 &&
           bench->seen.outputs[expectation->which] ==
               bench->dut_port->node->control.status.outputs[expectation->which];
}

static bool all_have_news(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        const struct expectation *each = &trial->expectations[i];

        if (!has_news(trial, each)) {
            return false;
        }
    }
    return true;
}

static bool all_are_met(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        if (!expectation_is_met(trial->bench, &trial->expectations[i])) {
            return false;
        }
    }
    return true;
}

static bool reject(struct verdict *verdict, const char *expected, struct description actual)
{
    verdict->mismatch = (struct mismatch){.actual = actual};
    describe_more(&verdict->mismatch.expected, "%s", expected);
    return false;
}

static struct description describe_silence(const struct bench *bench, size_t channel)
{
    struct description description = {""};

    if (channel == CODES_CHANNEL) {
        describe_more(&description, "no list of codes in answer to 19 02");
    } else {
        const struct frame *message = &bench->setup->table.messages[channel].start;

        describe_more(&description, "no frame %0*X of %d bytes", message->extended ? 8 : 3,
                      message->id, message->length);
    }
    if (bench->heard_us[channel] >= 0) {
        describe_more(&description, " since %.3f s", in_seconds(bench->heard_us[channel]));
    }
    describe_more(&description, "; is the ECU running, on this bus and with these IDs?");
    return description;
}

static bool is_silent(const struct trial *trial, size_t channel)
{
    const struct bench *bench = trial->bench;
    int64_t limit_us =
        channel == CODES_CHANNEL
            ? CODES_SILENCE_US
            : later_us(SILENCE_CYCLES * bench->setup->table.messages[channel].cycle_us,
                       SILENCE_MIN_US);

    return bench->dut_port->now_us - later_us(bench->heard_us[channel], trial->start_us) > limit_us;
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
    bool never_heard = channel != NO_CHANNEL && trial->bench->heard_us[channel] < 0;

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
    while (!all_have_news(trial)) {
        if (!check_for_silence(trial)) {
            return false;
        }
        bench_step(trial->bench, NEVER_US);
    }
    return true;
}

/* An ECU that has died keeps every output as it was, so that proves nothing without a new frame. */
static bool await_sign_of_life(struct trial *trial)
{
    trial->news_from_us = trial->bench->dut_port->now_us;
    return !on_bus(trial->bench) || await_news(trial);
}

static struct trial begin_trial(struct verdict *verdict, const struct expectation *expectations,
                                size_t count, int64_t reaction_us)
{
    struct bench *bench = verdict->bench;
    struct trial trial = {.verdict = verdict,
                          .bench = bench,
                          .expectations = expectations,
                          .count = count,
                          .start_us = bench->dut_port->now_us,
                          .news_from_us = bench->dut_port->now_us + 1};

    if (on_bus(bench)) {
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
        more = bench_step(trial->bench, end_us - 1);
        if (on_bus(trial->bench) && !check_for_silence(trial)) {
            return false;
        }
    }
    return true;
}

bool verdict_throughout(struct verdict *verdict, const struct step *step, int64_t end_us)
{
    struct trial trial =
        begin_trial(verdict, step->expectations, step->expectation_count, REACTION_US);
    bool lasts = end_us > trial.start_us;

    return end_trial(&trial, (!lasts || hold_until(&trial, end_us)) && await_news(&trial) &&
                                 check(&trial, false) && (!lasts || await_sign_of_life(&trial)));
}

bool verdict_within(struct verdict *verdict, const struct step *step)
{
    struct trial trial = begin_trial(verdict, step->expectations, step->expectation_count, 0);

    while (!(all_are_met(&trial) && all_have_news(&trial)) &&
           bench_step(trial.bench, trial.start_us + step->duration_us)) {
    }
    /* What was true all along needs no frame in time, but it does need one. */
    return end_trial(&trial, check(&trial, false) && await_news(&trial) && check(&trial, false));
}

static bool await_any_output(struct verdict *verdict, const struct query *query)
{
    const struct message_table *table = &verdict->bench->setup->table;
    struct expectation any = {.subject = SUBJECT_OUTPUT, .text = query->reply_text};

    while (any.which < output_count && message_carrying(table, any.which) == table->message_count) {
        any.which++;
    }
    struct trial trial = begin_trial(verdict, &any, any.which < output_count, 0);

    return await_sign_of_life(&trial);
}

bool verdict_request(struct verdict *verdict, const struct query *query)
{
    struct bench *bench = verdict->bench;
    struct message request = {.length = query->request.count};

    for (size_t i = 0; i < request.length; i++) {
        request.bytes[i] = (uint8_t)query->request.bytes[i];
    }
    bench_ask(bench, query->addressing, query->functional, &request);
    if (!reply_matches(&bench->tester, &query->reply)) {
        return reject(verdict, query->reply_text, describe_reply(&bench->tester));
    }
    return query->reply.count > 0 || await_any_output(verdict, query);
}
