/* Hands a capture to libpcap as a stream.
 *
 * libpcap does not say which interface a pcapng packet is from, and refuses a file whose interfaces
 * differ in kind, as one with CAN and LIN does. So the feed shows all interfaces as alike, and
 * notes each packet's as it passes. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "formats/log/entry.h"
#include "formats/log/source.h"

enum {
    PCAPNG_BLOCK_BYTES_MIN = 12,
};

struct capture_iface {
    unsigned link_type;
    char name[LOG_IFACE_BYTES];
};

/* Starts as zeroes. */
struct pcap_feed {
    struct source *source;
    struct problem problem; /* if `failed` */
    bool failed;
    bool cut_off; /* a few bytes or zeroes stood where a block should start */

    bool is_pcapng; /* the rest is used only then */
    bool big_endian;
    GArray *ifaces;     /* of struct capture_iface */
    size_t block_left;  /* bytes of a block that is partly handed over */
    size_t next_packet; /* of those in the buffer */
    size_t packet_count;
    uint32_t packet_ifaces[SOURCE_PEEK_BYTES_MAX / PCAPNG_BLOCK_BYTES_MIN];
    char buffer[SOURCE_PEEK_BYTES_MAX]; /* the stream's */
};

bool starts_as_pcapng(const uint8_t *bytes);

/* The caller closes the stream, and then clears the feed. */
FILE *pcap_feed_open(struct pcap_feed *feed, struct source *source);
void pcap_feed_clear(struct pcap_feed *feed);

/* Once for each packet that libpcap reads. NULL in a pcap file, which has one interface. */
static inline const struct capture_iface *pcap_feed_next_iface(struct pcap_feed *feed)
{
    if (feed->next_packet == feed->packet_count) {
        return NULL;
    }
    uint32_t number = feed->packet_ifaces[feed->next_packet++];

    return number < feed->ifaces->len ? &g_array_index(feed->ifaces, struct capture_iface, number)
                                      : NULL;
}
