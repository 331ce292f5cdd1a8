/* The packets of a capture: a pcap file (draft-ietf-opsawg-pcap) or a pcapng file
 * (draft-ietf-opsawg-pcapng), in either byte order. No length in it is trusted. */
#pragma once

#include "formats/log/common/entry.h"
#include "formats/log/common/source.h"

#define PCAP_NO_TIME_US INT64_MIN

enum {
    PCAP_IFACES_MAX = 1024,
    PCAP_SHOWN_BYTES = 1024, /* of a record that is too long to be shown whole */
};

struct pcap_iface {
    unsigned link_type;
    uint64_t ticks_per_s;
    int64_t offset_s;
    char name[LOG_IFACE_BYTES];
};

/* Starts as zeroes. */
struct pcap_packets {
    struct source *source;
    bool is_pcapng;
    bool big_endian; /* the file, or this section of it; so was the machine that captured it */
    bool cut_off;    /* after the end: it came inside a record, or the rest was zeroes */
    unsigned iface_count;
    struct pcap_iface ifaces[PCAP_IFACES_MAX];
    uint8_t long_record[PCAP_SHOWN_BYTES];
};

/* It lasts until the next is asked for. A packet far longer than a CAN frame may be cut short. */
struct pcap_packet {
    const struct pcap_iface *iface; /* NULL at the end */
    int64_t time_us;                /* PCAP_NO_TIME_US if it is out of range */
    const uint8_t *bytes;
    size_t size;
};

/* By the file's first 8 bytes. */
bool starts_as_capture(const uint8_t *bytes);

bool pcap_packets_open(struct pcap_packets *packets, struct source *source,
                       struct problem *problem);

/* Waits for no byte beyond the packet's own, so a live capture can be piped in. */
bool pcap_next_packet(struct pcap_packets *packets, struct pcap_packet *packet,
                      struct problem *problem);
