#include "base/encoding.h"

#include <errno.h>
#include <glib.h>
#include <stdint.h>
#include <string.h>

static const char *chosen_encoding;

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

bool choose_encoding(const char *name, struct problem *problem)
{
    GIConv converter = g_iconv_open("UTF-8", name);

    if ((intptr_t)converter == -1) {
        return fail(problem,
                    "no encoding \"%s\"; \"iconv -l\" lists them, such as GBK or SHIFT_JIS", name);
    }
    g_iconv_close(converter);
    chosen_encoding = name;
    return true;
}

char *convert_to_utf8(const char *wide, const char *bytes, size_t *size, char *out)
{
    if (wide == NULL && g_utf8_validate_len(bytes, *size, NULL)) {
        out = mempcpy(out, bytes, *size); /* opening a converter is slow */
        *size = 0;
        return out;
    }
    const char *encoding = wide != NULL ? wide : chosen_encoding;
    GIConv converter = g_iconv_open("UTF-8", encoding != NULL ? encoding : "WINDOWS-1252");
    size_t unit_bytes = wide == NULL ? 1 : strstr(wide, "32") != NULL ? 4 : 2;
    const char *end = bytes + *size;
    const char *out_end = out + *size * UTF8_BYTES_PER_BYTE_MAX;

    while (bytes < end) {
        const char *start = bytes;

        if (encoding == NULL) {
            g_utf8_validate_len(start, (size_t)(end - start), &bytes);
            out = mempcpy(out, start, (size_t)(bytes - start));
        }
        size_t count = encoding != NULL ? (size_t)(end - bytes) : bytes < end;
        size_t room = (size_t)(out_end - out);

        if (g_iconv(converter, (char **)&bytes, &count, &out, &room) == (size_t)-1) {
            if (errno != EILSEQ || room == 0) {
                break;
            }
            *out++ = '?';
            bytes += MIN(unit_bytes, count);
        }
    }
    g_iconv_close(converter);
    *size = (size_t)(end - bytes);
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
    char *text = g_malloc(size * UTF8_BYTES_PER_BYTE_MAX + 1);
    char *end = convert_to_utf8(wide_encoding_of(bytes, size), bytes, &size, text);

    while (end > text && end[-1] == '\0') {
        end--; /* some tools pad their files with zeroes */
    }
    *end = '\0';
    if (size > 0 || text + strlen(text) != end) {
        g_free(text);
        fail(problem, "this is not a text file, or it is damaged; save it as plain text in UTF-8");
        return NULL;
    }
    simplify(text);
    return text;
}
