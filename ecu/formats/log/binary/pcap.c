/* The CAN frames of a pcap or pcapng capture. Each is SocketCAN's struct: an ID with its flags (4
 * bytes), a length, CAN FD's flags, two spare bytes and the data. */
#include <linux/can.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>

#include "formats/log/binary/binary.h"
#include "formats/log/binary/pcap_echoes.h"
#include "formats/log/binary/pcap_packets.h"

/* From tcpdump's list of link-layer header types. */
enum {
    LINKTYPE_LINUX_SLL = 113,
    LINKTYPE_CAN_SOCKETCAN = 227,
    LINKTYPE_WIRESHARK_UPPER_PDU = 252,
    LINKTYPE_LINUX_SLL2 = 276,
};

enum {
    FRAME_HEADER_BYTES = 8,
    FD_FLAG = 0x04,
    UNUSED_FLAGS = 0xF8, /* old captures have anything in that byte */
    XL_FLAG = 0x80,
    COOKED_BYTES = 16, /* Linux's headers, as "tcpdump -i any" has them */
    COOKED_2_BYTES = 20,
    TAG_HEADER_BYTES = 4, /* of an exported PDU: a type and a length */
    TAG_END = 0,
    TAG_DISSECTOR = 12,
};

struct capture {
    struct log_reading *reading;
    struct pcap_packets packets;
    long other_packets;
    struct echoes echoes;
};

static const char not_can[] = "not CAN";
static const char echo[] = "seen before";
static const char too_short[] = "its packet is too short for a frame";

static inline bool is_fd(const uint8_t *bytes, size_t size)
{
    return size == CANFD_MTU || (bytes[5] & (FD_FLAG | UNUSED_FLAGS)) == FD_FLAG;
}

static inline const char *read_frame(uint32_t id, const uint8_t *bytes, size_t size,
                                     struct log_entry *entry)
{
    struct frame *frame = &entry->frame;

    if ((bytes[4] & XL_FLAG) != 0) {
        return "it is CAN XL";
    }
    bool error = (id & CAN_ERR_FLAG) != 0;

    frame->id = id & CAN_EFF_MASK;
    frame->type = error ? FRAME_ERROR : (id & CAN_RTR_FLAG) != 0 ? FRAME_REMOTE : FRAME_DATA;
    frame->extended = (id & CAN_EFF_FLAG) != 0 && !error;
    entry->fd_flags = bytes[5] & (FD_BRS | FD_ESI);
    if (!frame->extended && !error && frame->id > FRAME_STANDARD_ID_MAX) {
        return "its ID is over 7FF but not marked as 29-bit, as if its bytes are in the wrong "
               "order";
    }
    return set_frame_data(frame, bytes[4], bytes + FRAME_HEADER_BYTES, size - FRAME_HEADER_BYTES);
}

static bool names(const uint8_t *text, size_t size, const char *name)
{
    return strnlen((const char *)text, size) == strlen(name) &&
           memcmp(text, name, strlen(name)) == 0;
}

/* Wireshark's "Export PDUs": tags, one of which names the dissector, and then the frame. */
static const char *read_exported(const struct capture *capture, const uint8_t *bytes, size_t size,
                                 struct log_entry *entry)
{
    const uint8_t *dissector = bytes;
    size_t name_bytes = 0;

    for (unsigned tag = TAG_DISSECTOR; tag != TAG_END;) {
        if (size < TAG_HEADER_BYTES || size - TAG_HEADER_BYTES < be16_at(bytes + 2)) {
            return not_can;
        }
        size_t length = be16_at(bytes + 2);

        tag = be16_at(bytes);
        if (tag == TAG_DISSECTOR) {
            dissector = bytes + TAG_HEADER_BYTES;
            name_bytes = length;
        }
        bytes += TAG_HEADER_BYTES + length;
        size -= TAG_HEADER_BYTES + length;
    }
    bool big_endian = names(dissector, name_bytes, "can-bigendian");
    bool fd = names(dissector, name_bytes, "canfd");

    if (!big_endian && !fd && !names(dissector, name_bytes, "can-hostendian")) {
        return not_can;
    }
    if (size < FRAME_HEADER_BYTES) {
        return too_short;
    }
    entry->frame.fd = fd || is_fd(bytes, size);
    return read_frame(big_endian || capture->packets.big_endian ? be32_at(bytes) : le32_at(bytes),
                      bytes, size, entry);
}

/* Returns a flaw, not_can, echo, or NULL. */
static const char *read_packet(struct capture *capture, const struct pcap_packet *packet,
                               struct log_entry *entry)
{
    unsigned link_type = packet->iface->link_type;
    const uint8_t *bytes = packet->bytes;
    size_t size = packet->size;

    memcpy(entry->iface, packet->iface->name, sizeof entry->iface);
    if (link_type == LINKTYPE_CAN_SOCKETCAN) {
        if (size < FRAME_HEADER_BYTES) {
            return too_short;
        }
        entry->frame.fd = is_fd(bytes, size);
        return read_frame(be32_at(bytes), bytes, size, entry);
    }
    if (link_type == LINKTYPE_WIRESHARK_UPPER_PDU) {
        return read_exported(capture, bytes, size, entry);
    }
    size_t cooked_bytes = link_type == LINKTYPE_LINUX_SLL ? COOKED_BYTES : COOKED_2_BYTES;

    if ((link_type != LINKTYPE_LINUX_SLL && link_type != LINKTYPE_LINUX_SLL2) ||
        size < cooked_bytes) {
        return not_can;
    }
    const uint8_t *protocol = link_type == LINKTYPE_LINUX_SLL ? bytes + 14 : bytes;

    if (protocol[0] != 0 || (protocol[1] != ETH_P_CAN && protocol[1] != ETH_P_CANFD)) {
        return not_can;
    }
    if (size < cooked_bytes + FRAME_HEADER_BYTES) {
        return too_short;
    }
    if (link_type == LINKTYPE_LINUX_SLL2) {
        name_channel(entry->iface, be32_at(bytes + 4));
    }
    const uint8_t *frame = bytes + cooked_bytes; /* its ID is in the capturing machine's order */

    entry->frame.fd = protocol[1] == ETH_P_CANFD;

    const char *flaw = read_frame(capture->packets.big_endian ? be32_at(frame) : le32_at(frame),
                                  frame, size - cooked_bytes, entry);
    bool is_outgoing = bytes[link_type == LINKTYPE_LINUX_SLL ? 1 : 10] == PACKET_OUTGOING;

    return flaw == NULL && packet->time_us != PCAP_NO_TIME_US &&
                   echoes_take(&capture->echoes, entry, is_outgoing)
               ? echo
               : flaw;
}

static enum log_step end_capture(const struct capture *capture, struct problem *problem)
{
    if (capture->other_packets > 0) {
        log_warn(capture->reading, "%ld of its packets are not CAN, and are left out",
                 capture->other_packets);
    }
    if (capture->echoes.count > 0) {
        log_warn(capture->reading,
                 "%ld frames were captured as they went out and again as they "
                 "looped back, and count once",
                 capture->echoes.count);
    }
    return end_binary_log(capture->reading, capture->packets.cut_off ? CUT_OFF : NULL, problem);
}

static enum log_step read_capture(void *state, struct log_entry *entry, struct problem *problem)
{
    struct capture *capture = state;
    struct pcap_packet packet;

    while (pcap_next_packet(&capture->packets, &packet, problem)) {
        if (packet.iface == NULL) {
            return end_capture(capture, problem);
        }
        capture->reading->position.line++; /* so it is Wireshark's number */
        entry->time_us = packet.time_us;

        const char *flaw = read_packet(capture, &packet, entry);

        if (flaw == NULL && packet.time_us != PCAP_NO_TIME_US) {
            return LOG_FRAME;
        }
        if (flaw == not_can) {
            capture->other_packets++;
        } else if (flaw != echo &&
                   !log_skip(capture->reading, flaw ? flaw : "its time is out of range", problem)) {
            return LOG_FAILED;
        }
    }
    fail_in(problem, capture->reading->position.name, 0);
    return LOG_FAILED;
}

static bool open_capture(void *state, struct log_reading *reading, struct problem *problem)
{
    struct capture *capture = state;

    capture->reading = reading;
    return pcap_packets_open(&capture->packets, reading->source, problem);
}

static void close_capture(void *state)
{
    (void)state; /* it holds nothing but its own memory */
}

const struct log_format pcap_format = {
    .piece = "frame",
    .starts = starts_as_capture,
    .state_bytes = sizeof(struct capture),
    .open = open_capture,
    .read = read_capture,
    .close = close_capture,
};
