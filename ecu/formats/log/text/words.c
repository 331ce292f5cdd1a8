#include "formats/log/text/words.h"

bool word_hex(struct word word, uint32_t *number)
{
    if (word.length > 2 && word_is((struct word){word.text, 2}, "0x")) {
        word = (struct word){word.text + 2, word.length - 2};
    }
    return word_number(word, 16, number);
}

bool word_stamp(struct word word, int64_t *millionths)
{
    const char *at = word.text;

    return take_stamp(&at, millionths) && at == word.text + word.length;
}

/* Returns the end of the word, or NULL if it is no byte. */
static inline const char *take_byte(const char *at, unsigned base, uint32_t *byte)
{
    if (base != 16) {
        return word_number(take_word(&at), base, byte) && *byte <= 0xFF ? at : NULL;
    }
    at = at[0] == ' ' && !ends_word(at[1]) ? at + 1 : skip_blanks(at);
    *byte = at[0] != '\0' ? hex_value(at[0]) << 4 | hex_value(at[1]) : NOT_HEX;
    return *byte <= 0xFF && (at[2] == ' ' || at[2] == '\0' || is_blank(at[2])) ? at + 2 : NULL;
}

void take_bytes(const char **at, unsigned base, size_t most_bytes, struct frame *frame)
{
    size_t end = most_bytes < FRAME_FD_BYTES ? most_bytes : FRAME_FD_BYTES;
    size_t length = frame->length;
    const char *next = *at;
    uint32_t byte;

    for (const char *after; length < end && (after = take_byte(next, base, &byte)); next = after) {
        frame->data[length++] = (uint8_t)byte;
    }
    frame->length = (uint8_t)length;
    *at = next;
}

const char *set_iface(struct log_entry *entry, struct word word)
{
    if (word.length == 0 || word.length >= LOG_IFACE_BYTES) {
        return "the channel is missing, or its name is too long";
    }
    *(char *)mempcpy(entry->iface, word.text, word.length) = '\0';
    return NULL;
}
