#include "formats/dbc/layouts.h"

#include "formats/dbc/notes.h"

static void make_unreadable(struct dbc *dbc, struct dbc_signal *signal, const char *why)
{
    note_flaw(dbc, &signal->flaw, signal->line, "%s", why);
    signal->layout.length_bits = 0;
    signal->multiplexor = NULL;
}

/* The one that simple multiplexing means: NULL if there is none, or more than one. */
static const struct dbc_signal *sole_multiplexor(const struct dbc_message *message)
{
    const struct dbc_signal *found = NULL;

    for (size_t i = 0; i < message->signal_count; i++) {
        const struct dbc_signal *signal = &message->signals[i];

        if (signal->is_multiplexor && signal->selector_count == 0) {
            if (found != NULL) {
                return NULL;
            }
            found = signal;
        }
    }
    return found;
}

static bool nests_too_deep(const struct dbc_signal *signal)
{
    for (int depth = 0; signal != NULL && depth <= DBC_MULTIPLEX_DEPTH_MAX; depth++) {
        signal = signal->multiplexor;
    }
    return signal != NULL;
}

static void tie_multiplexors(struct dbc *dbc, struct dbc_message *message)
{
    const struct dbc_signal *sole = sole_multiplexor(message);

    for (size_t i = 0; i < message->signal_count; i++) {
        struct dbc_signal *signal = &message->signals[i];

        if (signal->selector_count > 0 && signal->multiplexor == NULL) {
            signal->multiplexor = sole;
            if (sole == NULL) {
                make_unreadable(dbc, signal,
                                "it is multiplexed, but by which signal? Mark exactly one with M, "
                                "or name it in an SG_MUL_VAL_ line");
            }
        }
    }
    for (size_t i = 0; i < message->signal_count; i++) {
        if (nests_too_deep(&message->signals[i])) {
            make_unreadable(dbc, &message->signals[i],
                            "its multiplexors form a loop, or nest too deep; "
                            "correct the SG_MUL_VAL_ lines");
        }
    }
}

/* A value table or a start value may give a negative value as its unsigned bit pattern. */
static void sign_value(const struct dbc_signal *signal, struct exact_number *number)
{
    const struct signal_layout as_unsigned = {.length_bits = signal->layout.length_bits};
    uint64_t raw = 0;

    if (signal->layout.type == SIGNAL_SIGNED && raw_of_number(&as_unsigned, *number, &raw)) {
        *number = number_of_raw(&signal->layout, raw);
    }
}

static void check_signal(struct dbc *dbc, const struct dbc_message *message,
                         struct dbc_signal *signal)
{
    size_t end_byte = signal_end_byte(&signal->layout);

    if (end_byte > message->length) {
        note_flaw(dbc, &signal->flaw, signal->line,
                  "it runs off the frame: it needs %zu bytes, and the message has %u; "
                  "check its start bit and byte order",
                  end_byte, (unsigned)message->length);
    }
    if (signal->layout.factor == 0) {
        note_flaw(dbc, &signal->flaw, signal->line,
                  "its factor is 0, so it never changes; is a decimal comma the cause?");
    }
    sign_value(signal, &signal->start_raw);
    for (size_t i = 0; i < signal->value_count; i++) {
        sign_value(signal, &signal->values[i].raw);
    }
}

void settle_layouts(struct dbc *dbc, struct dbc_message *message)
{
    if (message->length > FRAME_FD_BYTES) {
        note_flaw(dbc, &message->flaw, message->line,
                  "it is longer than the 64 bytes that a message can have here; if its signals end "
                  "before that, give it the length 64");
    }
    tie_multiplexors(dbc, message);
    for (size_t i = 0; i < message->signal_count; i++) {
        if (message->signals[i].layout.length_bits > 0) {
            check_signal(dbc, message, &message->signals[i]);
        }
    }
}
