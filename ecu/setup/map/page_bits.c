#include "setup/map/page_bits.h"

#include "setup/map/message_rules.h"
#include "setup/map/signal_row.h"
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
