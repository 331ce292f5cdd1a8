#include "formats/log/words.h"

#include <strings.h>

#include "formats/log/scan.h"

struct word take_word(const char **at)
{
    const char *start = skip_blanks(*at);
    const char *end = start;

    while (*end != '\0' && !is_blank(*end)) {
        end++;
    }
    *at = end;
    return (struct word){.text = start, .length = (size_t)(end - start)};
}

bool word_is(struct word word, const char *choices)
{
    for (;;) {
        const char *end = strchrnul(choices, '|');

        if ((size_t)(end - choices) == word.length &&
            strncasecmp(word.text, choices, word.length) == 0) {
            return true;
        }
        if (*end == '\0') {
            return false;
        }
        choices = end + 1;
    }
}

bool take_word_if(const char **at, const char *choices)
{
    const char *after = *at;

    if (!word_is(take_word(&after), choices)) {
        return false;
    }
    *at = after;
    return true;
}

bool word_number(struct word word, unsigned base, uint32_t *number)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < word.length; i++) {
        unsigned digit = hex_value(word.text[i]);

        sum = sum * base + digit;
        if (digit >= base || sum > UINT32_MAX) {
            return false;
        }
    }
    *number = (uint32_t)sum;
    return word.length > 0;
}

bool word_millionths(struct word word, int64_t *millionths)
{
    const char *at = word.text;

    return take_millionths(&at, millionths) && at == word.text + word.length;
}

void take_bytes(const char **at, unsigned base, size_t most_bytes, struct frame *frame)
{
    while (frame->length < most_bytes && frame->length < FRAME_FD_BYTES) {
        const char *after = *at;
        struct word word = take_word(&after);
        uint32_t byte;

        if ((base == 16 && word.length != 2) || !word_number(word, base, &byte) || byte > 0xFF) {
            return;
        }
        frame->data[frame->length++] = (uint8_t)byte;
        *at = after;
    }
}

const char *set_iface(struct log_entry *entry, struct word word)
{
    if (word.length == 0 || word.length >= LOG_IFACE_BYTES) {
        return "the channel is missing, or its name is too long";
    }
    *(char *)mempcpy(entry->iface, word.text, word.length) = '\0';
    return NULL;
}
