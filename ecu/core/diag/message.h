/* A diagnostic request or reply, above the transport. Numbers in it are big-endian. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MESSAGE_BYTES_MAX = 512,
};

struct message {
    uint8_t bytes[MESSAGE_BYTES_MAX];
    size_t length;
    bool overflowed; /* something that was put did not fit */
};

/* The first `width` bytes, 4 at most. */
uint32_t read_big_endian(const uint8_t *bytes, size_t width);

void message_put(struct message *message, uint32_t number, size_t width);

/* The nearest whole number from 0 to `max`. NAN gives 0. */
void message_put_rounded(struct message *message, double value, uint32_t max, size_t width);

/* Exactly `width` bytes: a shorter text is filled up with zeroes. */
void message_put_text(struct message *message, const char *text, size_t width);
