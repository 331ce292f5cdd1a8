#include "formats/log/binary/pcap_feed.h"

#include <stdio_ext.h>

#include "formats/log/binary/binary.h"

enum block_type {
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_PACKET = 6,
    BLOCK_SECTION = 0x0A0D0D0A,
};

enum {
    INTERFACE_BYTES_MIN = 20,
    OPTION_NAME = 2,
    LINK_TYPE_PRIVATE = 147, /* libpcap leaves such packets as they are */
};

bool starts_as_pcapng(const uint8_t *bytes)
{
    return le32_at(bytes) == BLOCK_SECTION && (bytes[4] == 0 || bytes[7] == 0);
}

static uint32_t number_32(const struct pcap_feed *feed, const uint8_t *at)
{
    return feed->big_endian ? GUINT32_SWAP_LE_BE(le32_at(at)) : le32_at(at);
}

static uint16_t number_16(const struct pcap_feed *feed, const uint8_t *at)
{
    return feed->big_endian ? (uint16_t)(at[0] << 8 | at[1]) : le16_at(at);
}

/* A name such as "CAN 1" would not do in a candump line, so that interface goes by its number. */
static void name_interface(const struct pcap_feed *feed, const uint8_t *block, size_t size,
                           char name[LOG_IFACE_BYTES])
{
    snprintf(name, LOG_IFACE_BYTES, "can%u", feed->iface_count);
    for (size_t at = 16, length; at + 4 <= size; at += 4 + (length + 3) / 4 * 4) {
        length = number_16(feed, block + at + 2);
        if (number_16(feed, block + at) == OPTION_NAME && length <= size - at - 4) {
            g_autofree char *given = g_strndup((const char *)block + at + 4, length);

            if (g_regex_match_simple("^[!-~]{1,63}\\z", given, G_REGEX_RAW, 0)) {
                g_strlcpy(name, given, LOG_IFACE_BYTES);
            }
        }
    }
}

static bool take_interface(struct pcap_feed *feed, uint8_t *block, size_t size)
{
    if (feed->iface_count == CAPTURE_IFACES_MAX) {
        return fail(&feed->problem, "it has more interfaces than the limit of %d",
                    CAPTURE_IFACES_MAX);
    }
    struct capture_iface *iface = &feed->ifaces[feed->iface_count];

    iface->link_type = number_16(feed, block + 8);
    name_interface(feed, block, size, iface->name);
    feed->iface_count++;
    memset(block + 8, 0, 8); /* its link type, and its longest packet */
    block[feed->big_endian ? 9 : 8] = LINK_TYPE_PRIVATE;
    return true;
}

/* libpcap refuses a length that cannot be true, when it gets there. */
static inline size_t block_bytes(const struct pcap_feed *feed, const uint8_t *block)
{
    return MAX(number_32(feed, block + 4), PCAPNG_BLOCK_BYTES_MIN);
}

/* Takes those of the same length that follow too, so that the walk need not wait for each length.
 * Returns where they end. */
static uint8_t *take_packets(struct pcap_feed *feed, uint8_t *block, size_t size,
                             const uint8_t *end)
{
    uint64_t type_and_length = le64_at(block);
    size_t count = feed->packet_count;

    do {
        feed->packet_ifaces[count++] = number_32(feed, block + 8);
        block += size;
    } while (size <= (size_t)(end - block) && le64_at(block) == type_and_length);
    feed->packet_count = count;
    return block;
}

/* The first block, of which `size` bytes are there, and the whole ones of its section that follow.
 * Returns how many bytes they take, or -1. */
static ssize_t take_blocks(struct pcap_feed *feed, uint8_t *bytes, size_t held, size_t size)
{
    uint8_t *block = bytes;
    const uint8_t *end = bytes + held;

    feed->next_packet = feed->packet_count = 0;
    do {
        uint32_t type = number_32(feed, block);

        if (type == BLOCK_OLD_PACKET || type == BLOCK_SIMPLE_PACKET) {
            feed->packet_ifaces[feed->packet_count++] =
                type == BLOCK_OLD_PACKET ? number_16(feed, block + 8) : 0;
        } else if (type == BLOCK_INTERFACE && size >= INTERFACE_BYTES_MIN &&
                   !take_interface(feed, block, size)) {
            return -1;
        }
        block = type == BLOCK_PACKET ? take_packets(feed, block, size, end) : block + size;
    } while (end - block >= PCAPNG_BLOCK_BYTES_MIN && le64_at(block) != 0 &&
             le32_at(block) != BLOCK_SECTION &&
             (size = block_bytes(feed, block)) <= (size_t)(end - block));
    return block - bytes;
}

/* Reads on until `count` bytes are held, or the file ends. */
static bool fill(struct pcap_feed *feed, uint8_t *out, size_t room, size_t count, size_t *held)
{
    ssize_t fresh = 1;

    while (*held < count && (fresh = source_read(feed->source, (char *)out + *held, room - *held,
                                                 &feed->problem)) > 0) {
        *held += (size_t)fresh;
    }
    return fresh >= 0;
}

/* Hands over whole blocks, or else the start of one. So libpcap has read every packet that was
 * noted when it asks for the next block. */
static ssize_t read_blocks(struct pcap_feed *feed, uint8_t *out, size_t room)
{
    size_t held = 0;

    if (!fill(feed, out, room, PCAPNG_BLOCK_BYTES_MIN, &held)) {
        return -1;
    }
    if (held < PCAPNG_BLOCK_BYTES_MIN || le64_at(out) == 0) {
        feed->cut_off = held > 0;
        return 0;
    }
    if (le32_at(out) == BLOCK_SECTION) {
        feed->big_endian = out[8] == 0x1A;
        feed->iface_count = 0;
    }
    size_t size = block_bytes(feed, out);

    if (!fill(feed, out, room, MIN(size, room), &held)) {
        return -1;
    }
    ssize_t taken = take_blocks(feed, out, held, MIN(size, held));

    feed->block_left = size - MIN(size, held);
    if (taken >= 0) {
        source_unread(feed->source, out + taken, held - (size_t)taken);
    }
    return taken;
}

static ssize_t read_feed(void *cookie, char *out, size_t room)
{
    struct pcap_feed *feed = cookie;
    ssize_t count;

    room = MIN(room, sizeof feed->buffer);
    if (!feed->is_pcapng) {
        count = source_read(feed->source, out, room, &feed->problem);
    } else if (feed->block_left == 0) {
        count = read_blocks(feed, (uint8_t *)out, room);
    } else {
        count = source_read(feed->source, out, MIN(room, feed->block_left), &feed->problem);
        feed->block_left -= (size_t)MAX(count, 0);
    }
    feed->failed = count < 0;
    return count;
}

FILE *pcap_feed_open(struct pcap_feed *feed, struct source *source)
{
    FILE *stream = fopencookie(feed, "r", (cookie_io_functions_t){.read = read_feed});
    const uint8_t *bytes;

    feed->source = source;
    feed->is_pcapng =
        source_peek(source, LOG_MAGIC_BYTES, &bytes, &feed->problem) >= LOG_MAGIC_BYTES &&
        starts_as_pcapng(bytes);
    setvbuf(stream, feed->buffer, _IOFBF, sizeof feed->buffer);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}
