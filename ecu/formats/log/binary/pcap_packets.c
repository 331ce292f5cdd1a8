#include "formats/log/binary/pcap_packets.h"

#include "core/can/instant.h"
#include "formats/log/binary/binary.h"

#define MAGIC_MICROSECONDS UINT32_C(0xA1B2C3D4)
#define MAGIC_NANOSECONDS UINT32_C(0xA1B23C4D)
#define MAGIC_BYTE_ORDER UINT32_C(0x1A2B3C4D)

enum {
    FILE_HEADER_BYTES = 24,
    RECORD_HEADER_BYTES = 16,
    BLOCK_HEADER_BYTES = 8,  /* its type and its length */
    BLOCK_TRAILER_BYTES = 4, /* its length again */
    RECORD_BYTES_MAX = 16 * 1024 * 1024,
    PCAP_PACKET_BYTES_MAX = 256 * 1024, /* tcpdump's largest snapshot length */
};

enum block_type {
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_PACKET = 6,
    BLOCK_SECTION = 0x0A0D0D0A,
};

enum {
    OPTION_END = 0,
    IF_NAME = 2,
    IF_TSRESOL = 9,
    IF_TSOFFSET = 14,
    TSRESOL_IS_BINARY = 0x80,
};

/* A pcap file's header or record, or a pcapng block. */
struct record {
    const uint8_t *bytes; /* NULL at the end of the file */
    size_t size;
    size_t shown_bytes;
    uint32_t last_word;
};

static bool fail_as_damaged(struct problem *problem, const char *cause)
{
    return fail(problem, "this capture cannot be read: %s; copy or capture it again", cause);
}

static uint16_t number_16(const struct pcap_packets *packets, const uint8_t *at)
{
    return packets->big_endian ? be16_at(at) : le16_at(at);
}

static uint32_t number_32(const struct pcap_packets *packets, const uint8_t *at)
{
    return packets->big_endian ? be32_at(at) : le32_at(at);
}

static uint64_t number_64(const struct pcap_packets *packets, const uint8_t *at)
{
    return packets->big_endian ? GUINT64_SWAP_LE_BE(le64_at(at)) : le64_at(at);
}

/* Sets *bytes to NULL if the file ends first. */
static bool peek(struct pcap_packets *packets, size_t count, const uint8_t **bytes,
                 struct problem *problem)
{
    ssize_t held = source_peek(packets->source, count, bytes, problem);

    if (held < (ssize_t)count) {
        packets->cut_off |= held > 0;
        *bytes = NULL;
    }
    return held >= 0;
}

/* Keeps the start of a record that is longer than the source can show, and passes over the rest. */
static bool take_long_record(struct pcap_packets *packets, size_t size, struct record *record,
                             struct problem *problem)
{
    const uint8_t *bytes = NULL;

    packets->cut_off = true; /* until its end is seen */
    for (size_t left = size, count; left > 0; left -= count) {
        /* The last piece is kept long enough to hold the last word. */
        count = left <= SOURCE_PEEK_BYTES_MAX ? left : SOURCE_PEEK_BYTES_MAX / 2;
        if (!peek(packets, count, &bytes, problem)) {
            return false;
        }
        if (bytes == NULL) {
            return true;
        }
        if (left == size) {
            memcpy(packets->long_record, bytes, PCAP_SHOWN_BYTES);
        }
        record->last_word = number_32(packets, bytes + count - 4);
        source_drop(packets->source, count);
    }
    packets->cut_off = false;
    record->bytes = packets->long_record;
    record->shown_bytes = PCAP_SHOWN_BYTES;
    return true;
}

static inline bool take_record(struct pcap_packets *packets, size_t size, struct record *record,
                               struct problem *problem)
{
    *record = (struct record){.size = size, .shown_bytes = size};
    if (size > SOURCE_PEEK_BYTES_MAX) {
        return take_long_record(packets, size, record, problem);
    }
    if (!peek(packets, size, &record->bytes, problem)) {
        return false;
    }
    if (record->bytes != NULL) {
        record->last_word = number_32(packets, record->bytes + size - 4);
        source_drop(packets->source, size);
    }
    return true;
}

static int64_t time_us_of(const struct pcap_iface *iface, uint64_t seconds, uint64_t ticks)
{
    const int64_t seconds_max = LOG_TIME_US_MAX / US_PER_S;
    int64_t sum_s;

    if (__builtin_add_overflow(seconds, iface->offset_s, &sum_s) || sum_s < 0 ||
        sum_s >= seconds_max) {
        return PCAP_NO_TIME_US;
    }
    return sum_s * US_PER_S + (int64_t)((double)ticks * US_PER_S / (double)iface->ticks_per_s);
}

static bool next_pcap_packet(struct pcap_packets *packets, struct pcap_packet *packet,
                             struct problem *problem)
{
    const uint8_t *header;
    struct record record;

    if (!peek(packets, RECORD_HEADER_BYTES, &header, problem)) {
        return false;
    }
    if (header == NULL || number_32(packets, header + 12) == 0) {
        packets->cut_off |= header != NULL; /* no packet is empty: a power loss left zeroes */
        return true;
    }
    uint32_t captured_bytes = number_32(packets, header + 8);

    if (captured_bytes > PCAP_PACKET_BYTES_MAX) {
        return fail_as_damaged(problem, "a packet is over the limit of 256 KiB");
    }
    if (!take_record(packets, RECORD_HEADER_BYTES + captured_bytes, &record, problem)) {
        return false;
    }
    if (record.bytes != NULL) {
        *packet = (struct pcap_packet){
            packets->ifaces,
            time_us_of(packets->ifaces, number_32(packets, record.bytes),
                       number_32(packets, record.bytes + 4)),
            record.bytes + RECORD_HEADER_BYTES,
            record.shown_bytes - RECORD_HEADER_BYTES,
        };
    }
    return true;
}

/* Returns 0 for more than 64 bits can count. */
static uint64_t ticks_per_s_of(uint8_t resolution)
{
    unsigned base = (resolution & TSRESOL_IS_BINARY) != 0 ? 2 : 10;
    uint64_t ticks = 1;

    for (int i = 0; i < (resolution & ~TSRESOL_IS_BINARY); i++) {
        ticks = ticks <= UINT64_MAX / base ? ticks * base : 0;
    }
    return ticks;
}

/* A name such as "CAN 1" would not do in a candump line, so that interface keeps its number. */
static void name_iface(struct pcap_iface *iface, const uint8_t *text, size_t length)
{
    g_autofree char *name = g_strndup((const char *)text, length);

    if (g_regex_match_simple("^[!-~]{1,63}\\z", name, G_REGEX_RAW, 0)) {
        g_strlcpy(iface->name, name, sizeof iface->name);
    }
}

/* Returns a flaw, or NULL. */
static const char *read_iface_options(const struct pcap_packets *packets, const uint8_t *at,
                                      const uint8_t *end, struct pcap_iface *iface)
{
    while (at < end && number_16(packets, at) != OPTION_END) {
        unsigned code = number_16(packets, at);
        size_t length = number_16(packets, at + 2);

        at += 4;
        if (length > (size_t)(end - at) || (code == IF_TSRESOL && length != 1) ||
            (code == IF_TSOFFSET && length != 8)) {
            return "an interface's option has an impossible length";
        }
        if (code == IF_NAME) {
            name_iface(iface, at, length);
        } else if (code == IF_TSRESOL) {
            iface->ticks_per_s = ticks_per_s_of(*at);
        } else if (code == IF_TSOFFSET) {
            iface->offset_s = (int64_t)number_64(packets, at);
        }
        at += (length + 3) / 4 * 4;
    }
    return iface->ticks_per_s > 0 ? NULL : "an interface's clock has an impossible resolution";
}

static const char *read_iface_block(struct pcap_packets *packets, const struct record *block)
{
    if (packets->iface_count == PCAP_IFACES_MAX) {
        return "it has more interfaces than the limit of 1024";
    }
    if (block->shown_bytes < block->size) {
        return "an interface's description is over the limit of 64 KiB";
    }
    struct pcap_iface *iface = &packets->ifaces[packets->iface_count];

    *iface = (struct pcap_iface){number_16(packets, block->bytes + 8), .ticks_per_s = US_PER_S};
    g_snprintf(iface->name, sizeof iface->name, "can%u", packets->iface_count++);
    return read_iface_options(packets, block->bytes + 16,
                              block->bytes + block->size - BLOCK_TRAILER_BYTES, iface);
}

/* What a block has before its packet or its options. */
static size_t fixed_bytes_of(uint32_t type)
{
    switch (type) {
    case BLOCK_PACKET:
    case BLOCK_OLD_PACKET:
        return 28;
    case BLOCK_SECTION:
        return 24;
    case BLOCK_INTERFACE:
        return 16;
    case BLOCK_SIMPLE_PACKET:
        return 12;
    default:
        return BLOCK_HEADER_BYTES;
    }
}

static const char *read_packet_block(const struct pcap_packets *packets, uint32_t type,
                                     const struct record *block, struct pcap_packet *packet)
{
    const uint8_t *bytes = block->bytes;
    size_t fixed_bytes = fixed_bytes_of(type);
    size_t room = block->size - fixed_bytes - BLOCK_TRAILER_BYTES;
    size_t size = MIN(number_32(packets, bytes + 8), room);
    uint32_t index = 0; /* a simple packet names no interface, and has no time */
    uint64_t ticks = 0;

    if (type != BLOCK_SIMPLE_PACKET) {
        index =
            type == BLOCK_PACKET ? number_32(packets, bytes + 8) : number_16(packets, bytes + 8);
        ticks = (uint64_t)number_32(packets, bytes + 12) << 32 | number_32(packets, bytes + 16);
        size = number_32(packets, bytes + 20);
    }
    if (size > room) {
        return "a packet is longer than its block";
    }
    if (index >= packets->iface_count) {
        return "a packet is from an interface that it does not describe";
    }
    const struct pcap_iface *iface = &packets->ifaces[index];

    *packet = (struct pcap_packet){
        iface,
        time_us_of(iface, ticks / iface->ticks_per_s, ticks % iface->ticks_per_s),
        bytes + fixed_bytes,
        MIN(size, block->shown_bytes - fixed_bytes),
    };
    return NULL;
}

static const char *read_block(struct pcap_packets *packets, const struct record *block,
                              struct pcap_packet *packet)
{
    uint32_t type = number_32(packets, block->bytes);

    switch (type) {
    case BLOCK_PACKET:
    case BLOCK_OLD_PACKET:
    case BLOCK_SIMPLE_PACKET:
        return read_packet_block(packets, type, block, packet);
    case BLOCK_INTERFACE:
        return read_iface_block(packets, block);
    case BLOCK_SECTION:
        packets->iface_count = 0;
        return number_32(packets, block->bytes + 8) == MAGIC_BYTE_ORDER &&
                       number_16(packets, block->bytes + 12) == 1
                   ? NULL
                   : "a section is not of pcapng's version 1";
    default:
        return NULL;
    }
}

static bool take_block(struct pcap_packets *packets, struct record *block, struct problem *problem)
{
    const uint8_t *header;

    block->bytes = NULL;
    if (!peek(packets, BLOCK_HEADER_BYTES + BLOCK_TRAILER_BYTES, &header, problem)) {
        return false;
    }
    if (header == NULL || le64_at(header) == 0) {
        packets->cut_off |= header != NULL; /* a power loss left zeroes */
        return true;
    }
    if (le32_at(header) == BLOCK_SECTION) {
        packets->big_endian = be32_at(header + 8) == MAGIC_BYTE_ORDER;
    }
    uint32_t size = number_32(packets, header + 4);

    if (size < fixed_bytes_of(number_32(packets, header)) + BLOCK_TRAILER_BYTES || size % 4 != 0 ||
        size > RECORD_BYTES_MAX) {
        return fail_as_damaged(problem, "a block has an impossible length, or is over 16 MiB");
    }
    if (!take_record(packets, size, block, problem)) {
        return false;
    }
    if (block->bytes != NULL && block->last_word == 0) {
        packets->cut_off = true; /* the zeroes began inside it */
        block->bytes = NULL;
    }
    return block->bytes == NULL || block->last_word == size ||
           fail_as_damaged(problem, "a block does not end with its length");
}

bool pcap_next_packet(struct pcap_packets *packets, struct pcap_packet *packet,
                      struct problem *problem)
{
    packet->iface = NULL;
    if (!packets->is_pcapng) {
        return next_pcap_packet(packets, packet, problem);
    }
    for (struct record block; packet->iface == NULL;) {
        if (!take_block(packets, &block, problem)) {
            return false;
        }
        if (block.bytes == NULL) {
            break;
        }
        const char *flaw = read_block(packets, &block, packet);

        if (flaw != NULL) {
            return fail_as_damaged(problem, flaw);
        }
    }
    return true;
}

static bool is_pcap_magic(uint32_t number)
{
    return number == MAGIC_MICROSECONDS || number == MAGIC_NANOSECONDS;
}

/* A section's type reads as blank lines, so its length must not look like text. */
bool starts_as_capture(const uint8_t *bytes)
{
    return is_pcap_magic(le32_at(bytes)) || is_pcap_magic(be32_at(bytes)) ||
           (le32_at(bytes) == BLOCK_SECTION && (bytes[4] == 0 || bytes[7] == 0));
}

bool pcap_packets_open(struct pcap_packets *packets, struct source *source, struct problem *problem)
{
    const uint8_t *header;

    packets->source = source;
    if (!peek(packets, FILE_HEADER_BYTES, &header, problem)) {
        return false;
    }
    if (header == NULL) {
        return fail_as_damaged(problem, "it is cut off in its header");
    }
    packets->is_pcapng = le32_at(header) == BLOCK_SECTION;
    if (packets->is_pcapng) {
        return true;
    }
    packets->big_endian = is_pcap_magic(be32_at(header));
    packets->ifaces[0] = (struct pcap_iface){
        .link_type = number_32(packets, header + 20) & UINT16_MAX, /* above it are flags */
        .ticks_per_s = number_32(packets, header) == MAGIC_NANOSECONDS ? 1000 * US_PER_S : US_PER_S,
        .name = "can0",
    };
    source_drop(source, FILE_HEADER_BYTES);
    return number_16(packets, header + 4) == 2 ||
           fail_as_damaged(problem, "it is not of pcap's version 2");
}
