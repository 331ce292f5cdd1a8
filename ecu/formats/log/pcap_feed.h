/* Hands a capture to libpcap as a stream.
 *
 * libpcap does not say which interface a pcapng packet is from, and refuses a file whose interfaces
 * differ in kind, as one with CAN and LIN does. So the feed notes each interface and shows them all
 * as alike, and never hands over packets of two at once. */
#pragma once

#include <glib.h>
#include <stdio.h>

#include "formats/log/entry.h"
#include "formats/log/source.h"

struct capture_iface {
    unsigned link_type;
    char name[LOG_IFACE_BYTES];
};

/* Starts as zeroes. */
struct pcap_feed {
    struct source *source;
    struct problem problem; /* if `failed` */
    bool failed;
    bool ends_in_zeroes; /* as after a power loss */

    bool is_pcapng; /* the rest is used only then */
    bool big_endian;
    GArray *ifaces;                     /* of struct capture_iface */
    uint32_t iface;                     /* of the packet that libpcap has just read */
    size_t block_left;                  /* bytes of a block that is partly handed over */
    char buffer[SOURCE_PEEK_BYTES_MAX]; /* the stream's */
};

bool starts_as_pcapng(const uint8_t *bytes);

/* The caller closes the stream, and then clears the feed. */
FILE *pcap_feed_open(struct pcap_feed *feed, struct source *source);
void pcap_feed_clear(struct pcap_feed *feed);
