#include "base/encoding.h"

#include <glib.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t utf8_character_length(const char *text, size_t available)
{
    static const uint32_t lowest_by_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    if (bytes[0] < 0x80) {
        return 1;
    }
    size_t length = 2U + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);

    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > available) {
        return 0;
    }
    uint32_t point = bytes[0] & (0x7FU >> length);

    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;

    return point < lowest_by_length[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

const char *wide_encoding_of(const char *bytes, size_t size)
{
    if (size < 4) {
        return NULL;
    }
    if (memcmp(bytes, "\xFF\xFE\0\0", 4) == 0) {
        return "UTF-32LE";
    }
    if (memcmp(bytes, "\0\0\xFE\xFF", 4) == 0) {
        return "UTF-32BE";
    }
    /* With no mark, ASCII still gives itself away by every other byte being zero. */
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1] && bytes[2] && !bytes[3])) {
        return "UTF-16LE";
    }
    if (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1] && !bytes[2] && bytes[3])) {
        return "UTF-16BE";
    }
    return NULL;
}

/* Returns the end of what it wrote, or NULL. Three bytes out for each one in are always enough. */
static char *convert(const char *encoding, const char *bytes, size_t size, char *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    char *in = (char *)bytes;
    size_t room = size * 3;

    if ((intptr_t)converter == -1) {
        return NULL;
    }
    size_t result = iconv(converter, &in, &size, &out, &room);

    iconv_close(converter);
    return result == (size_t)-1 ? NULL : out;
}

/* Files that several editors have touched mix the two, so each stray byte is judged alone. */
static char *convert_utf8_or_windows(const char *bytes, size_t size, char *out)
{
    char windows[128][4] = {{0}};

    for (size_t at = 0; at < size;) {
        size_t length = utf8_character_length(bytes + at, size - at);

        if (length > 0) {
            out = mempcpy(out, bytes + at, length);
            at += length;
            continue;
        }
        char *known = windows[(unsigned char)bytes[at] - 128];

        if (known[0] == '\0' && convert("WINDOWS-1252", bytes + at, 1, known) == NULL) {
            known[0] = '?';
        }
        out = stpcpy(out, known);
        at++;
    }
    return out;
}

static void simplify(char *text)
{
    static const struct {
        const char *fancy;
        const char *plain;
    } swaps[] = {
        {"\r\r\n", "\n"}, {"\r\n", "\n"},  {"\r", "\n"},    {"\x1A", ""},    {"\uFEFF", ""},
        {"\u200B", ""},   {"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}, {"\u2013", "-"},
    };
    char *out = text;

    while (*text != '\0') {
        size_t swap = *text == '\n' || (*text >= ' ' && *text <= '~') ? G_N_ELEMENTS(swaps) : 0;

        while (swap < G_N_ELEMENTS(swaps) &&
               strncmp(text, swaps[swap].fancy, strlen(swaps[swap].fancy)) != 0) {
            swap++;
        }
        if (swap == G_N_ELEMENTS(swaps)) {
            *out++ = *text++;
        } else {
            out = mempcpy(out, swaps[swap].plain, strlen(swaps[swap].plain));
            text += strlen(swaps[swap].fancy);
        }
    }
    *out = '\0';
}

char *decode_text(const char *bytes, size_t size, struct problem *problem)
{
    const char *wide = wide_encoding_of(bytes, size);
    char *text = g_malloc0(size * 3 + 1);
    char *end =
        wide ? convert(wide, bytes, size, text) : convert_utf8_or_windows(bytes, size, text);

    while (end != NULL && end > text && end[-1] == '\0') {
        end--; /* some tools pad their files with zeroes */
    }
    if (end == NULL || memchr(text, '\0', (size_t)(end - text)) != NULL) {
        free(text);
        fail(problem, "this is not a text file, or it is damaged; save it as plain text in UTF-8");
        return NULL;
    }
    simplify(text);
    return text;
}
