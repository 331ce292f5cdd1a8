#include "formats/log/pcap_feed.h"

#include <stdio_ext.h>

#include "formats/log/binary.h"

enum block_type {
    BLOCK_INTERFACE = 1,
    BLOCK_OLD_PACKET = 2,
    BLOCK_PACKET = 6,
    BLOCK_SECTION = 0x0A0D0D0A,
};

enum {
    BLOCK_BYTES_MIN = 12,
    INTERFACE_BYTES_MIN = 20,
    INTERFACES_MAX = 1024,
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
    snprintf(name, LOG_IFACE_BYTES, "can%u", feed->ifaces->len);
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
    struct capture_iface iface = {.link_type = number_16(feed, block + 8)};

    name_interface(feed, block, size, iface.name);
    g_array_append_val(feed->ifaces, iface);
    memset(block + 8, 0, 8); /* its link type, and its longest packet */
    block[feed->big_endian ? 9 : 8] = LINK_TYPE_PRIVATE;
    return feed->ifaces->len <= INTERFACES_MAX ||
           fail(&feed->problem, "it has more interfaces than the limit of %d", INTERFACES_MAX);
}

static inline uint32_t iface_of(const struct pcap_feed *feed, const uint8_t *block)
{
    uint32_t type = number_32(feed, block);

    if (type == BLOCK_PACKET) {
        return number_32(feed, block + 8);
    }
    return type == BLOCK_OLD_PACKET ? number_16(feed, block + 8) : 0;
}

/* One block, and any packets of the same interface that follow it. libpcap checks their lengths. */
static size_t take_blocks(struct pcap_feed *feed, const uint8_t *bytes, size_t count)
{
    if (le32_at(bytes) == BLOCK_SECTION) {
        feed->big_endian = bytes[8] == 0x1A;
        g_array_set_size(feed->ifaces, 0);
    }
    uint64_t size = 0;

    feed->iface = iface_of(feed, bytes);
    do {
        size += MAX(number_32(feed, bytes + size + 4), BLOCK_BYTES_MIN);
    } while (size + BLOCK_BYTES_MIN <= count && number_32(feed, bytes + size) == BLOCK_PACKET &&
             iface_of(feed, bytes + size) == feed->iface);
    return (size_t)MIN(size, SIZE_MAX);
}

static ssize_t read_pcapng(struct pcap_feed *feed, uint8_t *out, size_t room)
{
    const uint8_t *bytes;
    ssize_t count = source_peek(feed->source, feed->block_left > 0 ? 1 : BLOCK_BYTES_MIN, &bytes,
                                &feed->problem);
    size_t interface_bytes = 0;

    if (feed->block_left == 0 && count >= BLOCK_BYTES_MIN) {
        if (le64_at(bytes) == 0) {
            feed->ends_in_zeroes = true;
            return 0;
        }
        if (number_32(feed, bytes) == BLOCK_INTERFACE) {
            interface_bytes = MIN(number_32(feed, bytes + 4), room);
        }
        feed->block_left = take_blocks(feed, bytes, MIN((size_t)count, room));
        count = source_peek(feed->source, interface_bytes, &bytes, &feed->problem);
    } else if (feed->block_left == 0 && count > 0) {
        feed->block_left = (size_t)count;
    }
    if (count <= 0) {
        return count;
    }
    size_t size = MIN(MIN((size_t)count, room), feed->block_left);

    memcpy(out, bytes, size);
    source_drop(feed->source, size);
    feed->block_left -= size;
    interface_bytes = MIN(interface_bytes, size);
    return interface_bytes < INTERFACE_BYTES_MIN || take_interface(feed, out, interface_bytes)
               ? (ssize_t)size
               : -1;
}

static ssize_t read_feed(void *cookie, char *out, size_t room)
{
    struct pcap_feed *feed = cookie;
    ssize_t count = feed->is_pcapng
                        ? read_pcapng(feed, (uint8_t *)out, MIN(room, SOURCE_PEEK_BYTES_MAX))
                        : source_read(feed->source, out, room, &feed->problem);

    feed->failed = count < 0;
    return count;
}

FILE *pcap_feed_open(struct pcap_feed *feed, struct source *source)
{
    FILE *stream = fopencookie(feed, "r", (cookie_io_functions_t){.read = read_feed});
    const uint8_t *bytes;

    feed->source = source;
    feed->ifaces = g_array_new(false, false, sizeof(struct capture_iface));
    feed->is_pcapng =
        source_peek(source, LOG_MAGIC_BYTES, &bytes, &feed->problem) >= LOG_MAGIC_BYTES &&
        starts_as_pcapng(bytes);
    setvbuf(stream, feed->buffer, _IOFBF, sizeof feed->buffer);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

void pcap_feed_clear(struct pcap_feed *feed)
{
    g_array_unref(feed->ifaces);
}
