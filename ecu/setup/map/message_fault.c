#include "setup/map/message_fault.h"

#include <glib.h>
#include <string.h>

#include "base/names.h"
#include "base/units.h"

#define LATE_MAX_US (3600 * US_PER_S)

enum {
    LATE_CYCLES_MAX = 100, /* so that the delay line has room for its frames */
    DROPS_MAX = 1000000,
};

const char *const tx_fault_words[TX_FAULT_COUNT] = {
    [TX_HEALTHY] = "ok",
    [TX_SILENT] = "silent",
    [TX_BAD_CHECKSUM] = "bad-checksum",
    [TX_STUCK_COUNTER] = "stuck-counter",
    [TX_SHORT] = "short",
    [TX_LATE] = "late",
    [TX_DROP] = "drop",
};

size_t table_message_named(const struct message_table *table, const char *name)
{
    for (size_t i = 0; i < table->message_count; i++) {
        if (names_match(name, table->messages[i].name)) {
            return i;
        }
    }
    return MESSAGES_MAX;
}

bool message_can_have(const struct com_message *message, enum tx_fault fault)
{
    return (fault != TX_BAD_CHECKSUM || message->protection->scheme != NULL) &&
           (fault != TX_STUCK_COUNTER || message->protection->counter.length_bits > 0);
}

static bool parse_delay(const struct com_message *message, const char *text,
                        struct misbehaviour *fault, struct problem *problem)
{
    int64_t longest_us = earlier_us(LATE_CYCLES_MAX * message->cycle_us, LATE_MAX_US);
    int64_t delay_us = 0;

    if (*unit_in(text) == '\0') {
        return fail(problem, "say how late, with a unit, as in \"late 30 ms\"");
    }
    if (!parse_duration(text, &delay_us, problem)) {
        return false;
    }
    *fault = (struct misbehaviour){TX_LATE, .delay_us = (uint32_t)delay_us};
    return (delay_us > 0 && delay_us <= longest_us) ||
           fail(problem, "%s can be late by more than 0 and up to %g s; for longer, make it silent",
                message->name, in_seconds(longest_us));
}

static bool parse_drops(const char *text, struct misbehaviour *fault, struct problem *problem)
{
    guint64 count = 0;

    if (!g_ascii_string_to_unsigned(text, 10, 1, DROPS_MAX, &count, NULL)) {
        return fail(problem, "say how many frames are lost, from 1 to %d, as in \"drop 3\"",
                    DROPS_MAX);
    }
    *fault = (struct misbehaviour){TX_DROP, .frames_to_drop = (uint32_t)count};
    return true;
}

/* What follows the fault's word; NULL if the text does not start with it. */
static const char *amount_after(const char *text, enum tx_fault kind)
{
    size_t length = strlen(tx_fault_words[kind]);

    return g_ascii_strncasecmp(text, tx_fault_words[kind], length) == 0 &&
                   !g_ascii_isalpha(text[length])
               ? text + length + strspn(text + length, " \t")
               : NULL;
}

bool parse_message_fault(const struct com_message *message, const char *text,
                         struct misbehaviour *fault, struct problem *problem)
{
    if (amount_after(text, TX_LATE) != NULL) {
        return parse_delay(message, amount_after(text, TX_LATE), fault, problem);
    }
    if (amount_after(text, TX_DROP) != NULL) {
        return parse_drops(amount_after(text, TX_DROP), fault, problem);
    }
    for (enum tx_fault kind = TX_HEALTHY; kind <= TX_SHORT; kind++) {
        if (names_match(text, tx_fault_words[kind])) {
            const char *key = kind == TX_BAD_CHECKSUM ? "checksum" : "counter";

            *fault = (struct misbehaviour){.kind = kind};
            return message_can_have(message, kind) ||
                   fail(problem, "%s has no %s; name it in a map: [%s] %s = SIGNAL", message->name,
                        key, message->name, key);
        }
    }
    return fail(problem,
                "a message cannot be \"%s\"; write silent, bad-checksum, stuck-counter, short, "
                "late TIME or drop N",
                text);
}

void tx_open_delay_line(struct tx_scheduler *tx)
{
    tx->late = g_new0(struct delay_line, 1);
}

void warn_of_full_delay_line(const struct tx_scheduler *tx)
{
    if (tx->late != NULL && tx->late->has_overflowed) {
        tell_user("warning: over %d frames were late at once, and the rest were lost",
                  DELAY_LINE_FRAMES_MAX);
    }
}

void tx_close_delay_line(struct tx_scheduler *tx)
{
    warn_of_full_delay_line(tx);
    g_clear_pointer(&tx->late, g_free);
}
