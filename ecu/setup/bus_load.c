#include "setup/bus_load.h"

#include <glib.h>

#include "base/units.h"
#include "core/j1939/long_messages.h"
#include "setup/map/table_builder.h"

#define BITRATE_MIN 1e3
#define BITRATE_MAX 2e7

/* The fields of a data frame, from ISO 11898-1. */
enum {
    HEADER_BITS = 19,    /* from the start of frame to the DLC, with an 11-bit ID */
    FD_HEADER_BITS = 22, /* likewise */
    EXTENSION_BITS = 20,
    FD_EXTENSION_BITS = 19,
    CRC_BITS = 15,
    FD_CRC_BITS = 27,      /* the stuff count and CRC-17, with their fixed stuff bits */
    FD_LONG_CRC_BITS = 32, /* the same with CRC-21, for over 16 bytes */
    TRAILER_BITS = 13,     /* from the CRC delimiter to the end of the intermission */
};

struct frame_bits {
    unsigned stuffed; /* among which stuff bits can come */
    unsigned fixed;
};

static struct frame_bits bits_of(const struct frame *frame)
{
    unsigned data = 8U * frame->length;

    if (!frame->fd) {
        return (struct frame_bits){
            HEADER_BITS + (frame->extended ? EXTENSION_BITS : 0U) + data + CRC_BITS, TRAILER_BITS};
    }
    return (struct frame_bits){FD_HEADER_BITS + (frame->extended ? FD_EXTENSION_BITS : 0U) + data,
                               (frame->length > 16 ? FD_LONG_CRC_BITS : FD_CRC_BITS) +
                                   TRAILER_BITS};
}

struct bus_load bus_load_of(const struct message_table *table, double bits_per_s)
{
    struct bus_load load = {0};
    struct tx_scheduler tx;

    tx_open(&tx, table, SENT_BY_NODE);
    for (size_t i = 0; i < tx.page_count; i++) {
        const struct com_message *message = &table->messages[tx.pages[i].message];
        bool is_long = is_long_message(message);
        struct frame packet = {.extended = true, .length = FRAME_CLASSIC_BYTES};
        struct frame_bits bits = bits_of(is_long ? &packet : &message->start);
        unsigned frames =
            is_long ? 1 + tp_packet_count(&(struct tp_heading){.length = message->start.length})
                    : 1;
        unsigned plain = bits.stuffed + bits.fixed;
        unsigned stuffing = (bits.stuffed - 1) / 4;
        double per_s = frames / in_seconds(message->cycle_us);

        load.frames_per_s += per_s;
        load.least_percent += 100 * per_s * plain / bits_per_s;
        load.most_percent += 100 * per_s * (plain + stuffing) / bits_per_s;
        load.has_fd |= message->start.fd;
    }
    tx_close(&tx);
    return load;
}

bool parse_bitrate(const char *text, double *bits_per_s, struct problem *problem)
{
    g_autoptr(GRegex) form = g_regex_new("^\\s*(\\d+\\.?\\d*)\\s*([km]?)(bit/s|bps)?\\s*$",
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, text, 0);
    bool matches = g_strv_length(parts) > 2;
    int prefix = matches ? g_ascii_tolower(parts[2][0]) : '\0';

    *bits_per_s = matches ? g_ascii_strtod(parts[1], NULL) : 0;
    *bits_per_s *= prefix == 'k' ? 1e3 : prefix == 'm' ? 1e6 : 1;
    return (*bits_per_s >= BITRATE_MIN && *bits_per_s <= BITRATE_MAX) ||
           fail(problem, "\"%s\" is no bit rate of CAN; give bits a second, like 500000 or 500k",
                text);
}
