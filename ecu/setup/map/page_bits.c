#include "setup/map/page_bits.h"

#include <math.h>

#include "setup/map/message_rules.h"
#include "setup/map/signal_row.h"
#include "setup/map/start_values.h"
#include "setup/map/table_builder.h"

static bool uses_bits(const struct com_signal *row, const struct signal_layout *layout)
{
    bool uses = layouts_overlap(&row->layout, layout);

    for (size_t i = 0; i < row->multiplexor_count; i++) {
        uses |= layouts_overlap(&row->multiplexors[i].layout, layout);
    }
    return uses;
}

static bool rides_with(const struct com_message *message, const struct com_signal *row,
                       const struct com_signal *host)
{
    struct frame page = message->start;

    com_signal_select(host, &page);
    return com_signal_is_selected(row, &page);
}

bool check_bits_are_free(const struct com_message *message, const struct com_signal *row,
                         struct problem *problem)
{
    struct signal_layout nibble = protection_nibble(message->protection);

    if (uses_bits(row, &message->protection->counter) || uses_bits(row, &nibble) ||
        uses_bits(row, &message->protection->checksum)) {
        return fail(problem, "its bits are the counter's or the checksum's; leave it unbound");
    }
    for (size_t i = 0; i < message->signal_count; i++) {
        const struct com_signal *other = &message->signals[i];

        if ((rides_with(message, row, other) || rides_with(message, other, row)) &&
            (uses_bits(row, &other->layout) || uses_bits(other, &row->layout))) {
            return fail(problem, "its bits already have a source, through a signal that overlaps "
                                 "it or a multiplexor; keep one");
        }
    }
    return true;
}

void add_pages_on_demand(const struct dbc_message *dbc_message, struct com_message *message)
{
    g_autoptr(GHashTable) pages = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < dbc_message->signal_count; i++) {
        const struct dbc_signal *signal = &dbc_message->signals[i];
        struct problem ignored;
        struct com_signal row;

        /* Rows of one page share their multiplexors. */
        if (signal->multiplexor != NULL && dbc_check_signal(dbc_message, signal, &ignored) &&
            signal_end_byte(&signal->layout) <= message->start.length &&
            plain_signal((struct dbc_place){dbc_message, signal}, &row, &ignored) &&
            g_hash_table_add(pages, (void *)row.multiplexors)) {
            row.slot = SLOT_CONSTANT;
            row.on_demand = true;
            message_add_signal(message, &row);
        }
    }
}

static bool is_beyond_its_bits(const struct dbc_signal *signal)
{
    const struct signal_layout *layout = &signal->layout;
    double start = round(signal->start_raw.rounded);

    return signal->start_line > 0 && layout->type != SIGNAL_FLOAT &&
           start != signal_nearest_number(layout, start);
}

static bool goes_out(const struct com_message *message, const struct com_signal *row)
{
    bool has_pages = false;
    bool rides = row->multiplexor_count == 0;

    for (size_t i = 0; i < message->signal_count; i++) {
        const struct com_signal *other = &message->signals[i];

        if (!other->on_demand && layouts_overlap(&row->layout, &other->layout) &&
            rides_with(message, other, row)) {
            return false;
        }
        has_pages |= !other->on_demand && other->multiplexor_count > 0;
        rides |= !other->on_demand && rides_with(message, row, other);
    }
    return (rides || !has_pages) && !layouts_overlap(&row->layout, &message->protection->counter) &&
           !layouts_overlap(&row->layout, &message->protection->checksum);
}

bool check_start_values(const struct dbc_message *dbc_message, const struct com_message *message,
                        struct problem *problem)
{
    for (size_t i = 0; i < dbc_message->signal_count && !message->j1939 && !message->has_payload;
         i++) {
        const struct dbc_signal *signal = &dbc_message->signals[i];
        struct com_signal row;

        if (!is_beyond_its_bits(signal) ||
            !start_row((struct dbc_place){dbc_message, signal}, message, &row) ||
            !goes_out(message, &row)) {
            continue;
        }
        g_autofree char *advice =
            message->transmitter == SENT_BY_NODE
                ? g_strdup_printf("give it a value in a map: [%s.%s] from = VALUE",
                                  dbc_message->name, signal->name)
                : g_strdup_printf("set it too");

        return fail_at(problem, dbc_message->file_name, signal->start_line,
                       "%s.%s has the raw start value %.15g, which its %d bits cannot hold; %s, "
                       "or give all bytes: [%s] payload = HEX",
                       dbc_message->name, signal->name, signal->start_raw.rounded,
                       signal->layout.length_bits, advice, dbc_message->name);
    }
    return true;
}
