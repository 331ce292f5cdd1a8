/* Hands a capture to libpcap as a stream.
 *
 * libpcap does not say which interface a pcapng packet is from, and refuses a file whose interfaces
 * differ in kind, as one with CAN and LIN does. So the feed shows all interfaces as alike, and
 * notes each packet's as it passes. */
#pragma once

#include <stdio.h>

#include "formats/log/common/entry.h"
#include "formats/log/common/source.h"

enum {
    CAPTURE_IFACES_MAX = 1024,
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

    struct capture_iface ifaces[CAPTURE_IFACES_MAX]; /* a pcap file's one is the caller's to set */
    char buffer[SOURCE_PEEK_BYTES_MAX];              /* the stream's */

    bool is_pcapng; /* the rest is used only then */
    bool big_endian;
    unsigned iface_count;
    size_t block_left;  /* bytes of a block that is partly handed over */
    size_t next_packet; /* of those in the buffer */
    size_t packet_count;
    uint32_t packet_ifaces[SOURCE_PEEK_BYTES_MAX / PCAPNG_BLOCK_BYTES_MIN];
};

bool starts_as_pcapng(const uint8_t *bytes);

/* The caller closes the stream. */
FILE *pcap_feed_open(struct pcap_feed *feed, struct source *source);

/* Once for each packet that libpcap reads, which refuses one of an unknown interface. */
static inline const struct capture_iface *pcap_feed_next_iface(struct pcap_feed *feed)
{
    bool is_noted = feed->next_packet < feed->packet_count;

    return &feed->ifaces[is_noted ? feed->packet_ifaces[feed->next_packet++] % CAPTURE_IFACES_MAX
                                  : 0];
}
