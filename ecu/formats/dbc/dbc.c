#include "formats/dbc/dbc.h"

#include <string.h>

void dbc_free(struct dbc *dbc)
{
    for (size_t i = 0; i < dbc->signal_count; i++) {
        g_free(dbc->signals[i].values);
        g_free(dbc->signals[i].selectors);
    }
    g_free(dbc->signals);
    g_free(dbc->messages);
    g_string_chunk_free(dbc->texts);
    *dbc = (struct dbc){0};
}

bool dbc_lists_node(const char *list, const char *node)
{
    g_auto(GStrv) nodes = g_strsplit_set(list, " \t\n,;:", -1);

    for (char **at = nodes; *at != NULL; at++) {
        if (strcasecmp(*at, node) == 0) {
            return true;
        }
    }
    return false;
}

bool dbc_check_signal(const struct dbc_message *message, const struct dbc_signal *signal,
                      struct problem *problem)
{
    if (message->flaw.text != NULL) {
        return fail_at(problem, message->file_name, message->flaw.line, "message %s: %s",
                       message->name, message->flaw.text);
    }
    for (; signal != NULL; signal = signal->multiplexor) {
        if (signal->flaw.text != NULL) {
            return fail_at(problem, message->file_name, signal->flaw.line, "signal %s.%s: %s",
                           message->name, signal->name, signal->flaw.text);
        }
    }
    return true;
}

static bool fits(const struct dbc_signal *signal, const struct frame *frame)
{
    return signal->layout.length_bits > 0 && signal_end_byte(&signal->layout) <= frame->length;
}

static bool is_selected(const struct dbc_signal *signal, const struct frame *frame)
{
    const struct signal_layout *layout = &signal->multiplexor->layout;
    struct exact_number number = number_of_raw(layout, signal_read_bits(layout, frame->data));

    for (size_t i = 0; i < signal->selector_count; i++) {
        if (number_range_holds(&signal->selectors[i], number)) {
            return true;
        }
    }
    return false;
}

bool dbc_frame_holds(const struct dbc_signal *signal, const struct frame *frame)
{
    if (!fits(signal, frame)) {
        return false;
    }
    for (; signal->multiplexor != NULL; signal = signal->multiplexor) {
        if (!fits(signal->multiplexor, frame) || !is_selected(signal, frame)) {
            return false;
        }
    }
    return true;
}

const char *dbc_describe(const struct dbc_signal *signal, uint64_t raw)
{
    struct exact_number number = number_of_raw(&signal->layout, raw);

    for (size_t i = 0; i < signal->value_count; i++) {
        if (exact_minus(signal->values[i].raw, number) == 0) {
            return signal->values[i].description;
        }
    }
    return NULL;
}

bool dbc_selected_alike(const struct dbc_signal *one, const struct dbc_signal *other)
{
    bool alike =
        one->multiplexor == other->multiplexor && one->selector_count == other->selector_count;

    for (size_t i = 0; alike && i < one->selector_count; i++) {
        alike = exact_minus(one->selectors[i].low, other->selectors[i].low) == 0 &&
                exact_minus(one->selectors[i].high, other->selectors[i].high) == 0;
    }
    return alike;
}

bool dbc_are_pages(const struct dbc_signal *one, const struct dbc_signal *other)
{
    return one->multiplexor != NULL && one->multiplexor == other->multiplexor &&
           !dbc_selected_alike(one, other) && strcmp(one->name, other->name) == 0;
}

const struct dbc_signal *dbc_next_page(const struct dbc_message *message,
                                       const struct dbc_signal *signal)
{
    for (const struct dbc_signal *next = signal + 1;
         next < message->signals + message->signal_count; next++) {
        if (dbc_are_pages(signal, next)) {
            return next;
        }
    }
    return NULL;
}
