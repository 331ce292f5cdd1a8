/* The CAN frames of a pcap or pcapng capture. Each is SocketCAN's struct: an ID with its flags (4
 * bytes), a length, CAN FD's flags, two spare bytes and the data. */
#include <linux/can.h>
#include <linux/if_ether.h>

#include "core/can/instant.h"
#include "formats/log/binary/binary.h"
#include "formats/log/binary/pcap_feed.h"
#include "formats/log/binary/pcap_library.h"

enum {
    FRAME_HEADER_BYTES = 8,
    FD_FLAG = 0x04,
    UNUSED_FLAGS = 0xF8, /* old captures have anything in that byte */
    XL_FLAG = 0x80,
    COOKED_BYTES = 16, /* Linux's headers, as "tcpdump -i any" has them */
    COOKED_2_BYTES = 20,
};

struct capture {
    struct log_reading *reading;
    struct pcap_feed feed;
    FILE *stream;
    struct pcap_library library;
    pcap_t *pcap; /* owns the stream */
    bool cooked_is_swapped;
    long other_packets;
    struct log_entry *entry; /* for the packet that is being read */
    const char *flaw;        /* of that packet; NULL for a frame */
};

static const char not_can[] = "not CAN";
static const char zeroes[] = "zeroes"; /* as after a power loss */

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

/* Returns a flaw, not_can, or NULL. */
static const char *read_packet(const struct capture *capture, unsigned link_type,
                               const uint8_t *bytes, size_t size, struct log_entry *entry)
{
    static const char too_short[] = "its packet is too short for a frame";
    uint32_t id;

    if (link_type == DLT_CAN_SOCKETCAN) {
        if (size < FRAME_HEADER_BYTES) {
            return too_short;
        }
        entry->frame.fd = size == CANFD_MTU || (bytes[5] & (FD_FLAG | UNUSED_FLAGS)) == FD_FLAG;
        return read_frame(GUINT32_SWAP_LE_BE(le32_at(bytes)), bytes, size, entry);
    }
    size_t cooked_bytes = link_type == DLT_LINUX_SLL ? COOKED_BYTES : COOKED_2_BYTES;

    if ((link_type != DLT_LINUX_SLL && link_type != DLT_LINUX_SLL2) || size < cooked_bytes) {
        return not_can;
    }
    const uint8_t *protocol = link_type == DLT_LINUX_SLL ? bytes + 14 : bytes;

    if (protocol[0] != 0 || (protocol[1] != ETH_P_CAN && protocol[1] != ETH_P_CANFD)) {
        return not_can;
    }
    if (size < cooked_bytes + FRAME_HEADER_BYTES) {
        return too_short;
    }
    if (link_type == DLT_LINUX_SLL2) {
        name_channel(entry->iface, GUINT32_SWAP_LE_BE(le32_at(bytes + 4)));
    }
    memcpy(&id, bytes + cooked_bytes, sizeof id); /* in the capturing machine's order */
    entry->frame.fd = protocol[1] == ETH_P_CANFD;
    return read_frame(capture->cooked_is_swapped ? GUINT32_SWAP_LE_BE(id) : id,
                      bytes + cooked_bytes, size - cooked_bytes, entry);
}

static bool fail_to_read(const struct capture *capture, const char *cause, struct problem *problem)
{
    if (capture->feed.failed) {
        *problem = capture->feed.problem;
        return false;
    }
    return fail(problem, "this capture cannot be read: %s", cause);
}

static enum log_step end_capture(struct capture *capture, int result, struct problem *problem)
{
    struct log_reading *reading = capture->reading;

    if (result == PCAP_ERROR && !feof(capture->stream)) {
        fail_to_read(capture, capture->library.geterr(capture->pcap), problem);
        fail_in(problem, reading->position.name, 0);
        return LOG_FAILED;
    }
    if (capture->other_packets > 0) {
        log_warn(reading, "%ld of its packets are not CAN, and are left out",
                 capture->other_packets);
    }
    return end_binary_log(reading, result != 0 || capture->feed.cut_off ? CUT_OFF : NULL, problem);
}

/* libpcap's callback. pcap_next_ex would be shorter, but it is slower. */
static void take_packet(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    struct capture *capture = (void *)context;
    const struct capture_iface *iface = pcap_feed_next_iface(&capture->feed);
    struct log_entry *entry = capture->entry;

    memcpy(entry->iface, iface->name, sizeof entry->iface);
    capture->flaw = header->len == 0
                        ? zeroes
                        : read_packet(capture, iface->link_type, bytes, header->caplen, entry);
    if ((uint64_t)header->ts.tv_sec < LOG_TIME_US_MAX / US_PER_S) {
        entry->time_us = header->ts.tv_sec * US_PER_S + header->ts.tv_usec;
    } else if (capture->flaw == NULL) {
        capture->flaw = "its time is out of range";
    }
}

static enum log_step read_capture(void *state, struct log_entry *entry, struct problem *problem)
{
    struct capture *capture = state;
    int result;

    capture->entry = entry;
    while ((result = capture->library.dispatch(capture->pcap, 1, take_packet, state)) == 1 &&
           capture->flaw != zeroes) {
        capture->reading->position.line++; /* so it is Wireshark's number */
        if (capture->flaw == NULL) {
            return LOG_FRAME;
        }
        if (capture->flaw == not_can) {
            capture->other_packets++;
        } else if (!log_skip(capture->reading, capture->flaw, problem)) {
            return LOG_FAILED;
        }
    }
    return end_capture(capture, result, problem);
}

static bool open_capture(void *state, struct log_reading *reading, struct problem *problem)
{
    struct capture *capture = state;
    char cause[PCAP_ERRBUF_SIZE];

    capture->reading = reading;
    capture->stream = pcap_feed_open(&capture->feed, reading->source);
    if (!load_pcap_library(&capture->library, problem)) {
        return false;
    }
    capture->pcap = capture->library.fopen_offline(capture->stream, cause);
    if (capture->pcap == NULL) {
        return fail_to_read(capture, cause, problem);
    }
    if (!capture->feed.is_pcapng) {
        capture->feed.ifaces[0] =
            (struct capture_iface){(unsigned)capture->library.datalink(capture->pcap), "can0"};
    }
    /* In a pcap file, libpcap has seen the link type and swaps the ID itself. */
    capture->cooked_is_swapped =
        capture->feed.is_pcapng && capture->library.is_swapped(capture->pcap) == 1;
    return true;
}

static void close_capture(void *state)
{
    struct capture *capture = state;

    if (capture->pcap != NULL) {
        capture->library.close(capture->pcap);
    } else {
        fclose(capture->stream);
    }
}

static bool starts_as_capture(const uint8_t *bytes)
{
    static const uint32_t magics[] = {0xA1B2C3D4, 0xD4C3B2A1, 0xA1B23C4D, 0x4D3CB2A1};

    for (size_t i = 0; i < G_N_ELEMENTS(magics); i++) {
        if (le32_at(bytes) == magics[i]) {
            return true;
        }
    }
    return starts_as_pcapng(bytes);
}

const struct log_format pcap_format = {
    .piece = "frame",
    .starts = starts_as_capture,
    .state_bytes = sizeof(struct capture),
    .open = open_capture,
    .read = read_capture,
    .close = close_capture,
};
