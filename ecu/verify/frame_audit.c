#include "verify/frame_audit.h"

#include <math.h>

#include "base/wording.h"

/* A cycle may be a tenth off for good. On top of that, any frame may be late by the tolerance. */
enum {
    CYCLE_ERROR_DIVISOR = 10,
};

static bool has_pages(const struct com_message *message)
{
    for (size_t i = 0; i < message->signal_count; i++) {
        if (message->signals[i].multiplexor_count > 0) {
            return true;
        }
    }
    return false;
}

void frame_audit_open(struct frame_audit *audit, const struct access *access)
{
    const struct message_table *table = &access->setup->node.table;

    *audit = (struct frame_audit){access, g_array_new(false, true, sizeof(struct audited_message)),
                                  .key_is_off = false};
    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        if (message->transmitter == SENT_BY_NODE) {
            struct audited_message audited = {message,
                                              .cycle_us = access_cycle_us(access, message)};

            g_array_append_val(audit->messages, audited);
        }
    }
}

void frame_audit_close(struct frame_audit *audit)
{
    for (size_t i = 0; i < audit->messages->len; i++) {
        for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
            g_free(audited_at(audit, i)->faults[aspect]);
        }
    }
    g_array_unref(audit->messages);
}

void frame_audit_restart(struct frame_audit *audit, bool key_is_off)
{
    audit->key_is_off = key_is_off;
    for (size_t i = 0; i < audit->messages->len; i++) {
        struct audited_message *audited = audited_at(audit, i);

        audited->counter = (struct counter_state){0};
        audited->heard_us = NEVER_US;
        audited->late_us = audited->early_us = 0;
    }
}

/* Takes the text. */
static void find_fault(struct audited_message *audited, enum frame_aspect aspect, int64_t time_us,
                       char *text)
{
    if (audited->faults[aspect] == NULL) {
        audited->faults[aspect] = g_steal_pointer(&text);
        audited->fault_us[aspect] = time_us;
    }
    g_free(text);
}

static int64_t lateness_us(const struct audited_message *audited, int64_t time_us)
{
    return audited->late_us + time_us - audited->heard_us - audited->cycle_us -
           audited->cycle_us / CYCLE_ERROR_DIVISOR;
}

static void judge_pace(const struct frame_audit *audit, struct audited_message *audited,
                       int64_t time_us)
{
    int64_t gap_us = time_us - audited->heard_us;
    int64_t cycle_us = audited->cycle_us;
    int64_t tolerance_us = audit->access->tolerance_us;
    /* The frames on both sides of a change's extra one are early, before the change is known. */
    int64_t spare_frames = audited->message->cyclic_only ? 1 : 3;

    if (audited->late_us == 0 && audited->early_us == 0) {
        audited->paced_since_us = audited->heard_us;
        audited->paced_count = 0;
    }
    audited->paced_count++;
    audited->gap_count++;
    audited->gaps_us += gap_us;
    audited->late_us = later_us(lateness_us(audited, time_us), 0);
    audited->early_us =
        has_pages(audited->message)
            ? 0
            : later_us(audited->early_us + cycle_us - cycle_us / CYCLE_ERROR_DIVISOR - gap_us, 0);
    if (audited->late_us > tolerance_us ||
        audited->early_us > tolerance_us + spare_frames * cycle_us) {
        int64_t mean_us = (time_us - audited->paced_since_us) / (int64_t)audited->paced_count;

        find_fault(audited, ASPECT_CYCLE, time_us,
                   g_strdup_printf(audited->paced_count > 1 ? "every %g ms" : "a gap of %g ms",
                                   round((double)mean_us / 100) / 10));
    }
}

static void judge_integrity(struct audited_message *audited, int64_t time_us,
                            const struct frame *frame)
{
    const struct protection *protection = audited->message->protection;
    unsigned long long before = audited->counter.value;

    switch (protection_check(protection, &audited->counter, frame)) {
    case INTEGRITY_OK:
        break;
    case INTEGRITY_BAD_CHECKSUM:
        find_fault(audited, ASPECT_CHECKSUM, time_us,
                   g_strdup_printf("%02X where %02X is right",
                                   (unsigned)signal_read_bits(&protection->checksum, frame->data),
                                   protection_checksum(protection, frame)));
        audited->counter.known = false;
        break;
    case INTEGRITY_TOO_SHORT:
        find_fault(
            audited, protection->scheme != NULL ? ASPECT_CHECKSUM : ASPECT_COUNTER, time_us,
            g_strdup_printf("a frame of only %u byte%s", frame->length, plural(frame->length)));
        break;
    default:
        find_fault(
            audited, ASPECT_COUNTER, time_us,
            g_strdup_printf("%llu after %llu", (unsigned long long)audited->counter.value, before));
        break;
    }
}

void frame_audit_see(struct frame_audit *audit, int64_t time_us, const struct frame *frame)
{
    for (size_t i = 0; i < audit->messages->len; i++) {
        struct audited_message *audited = audited_at(audit, i);

        if (!id_filter_matches(&audited->message->filter, frame)) {
            continue;
        }
        if (audit->key_is_off) {
            audited->counter.known = false;
        } else if (audited->cycle_us > 0 && audited->heard_us != NEVER_US) {
            judge_pace(audit, audited, time_us);
        }
        judge_integrity(audited, time_us, frame);
        audited->frame_count++;
        audited->heard_us = time_us;
    }
}

void frame_audit_see_change(struct frame_audit *audit)
{
    for (size_t i = 0; i < audit->messages->len; i++) {
        if (!audited_at(audit, i)->message->cyclic_only) {
            audited_at(audit, i)->early_us = 0;
        }
    }
}

void frame_audit_look(struct frame_audit *audit, int64_t time_us)
{
    for (size_t i = 0; !audit->key_is_off && i < audit->messages->len; i++) {
        struct audited_message *audited = audited_at(audit, i);

        if (audited->cycle_us > 0 && audited->heard_us != NEVER_US &&
            lateness_us(audited, time_us) > audit->access->tolerance_us) {
            find_fault(audited, ASPECT_CYCLE, time_us,
                       g_strdup_printf("no frame for %s",
                                       duration_text(time_us - audited->heard_us).text));
        }
    }
}
