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

/* A message in someone else's memory. With a length of 0 there is none. */
struct payload {
    const uint8_t *bytes;
    size_t length;
};

/* Lives to the end of the block. */
#define PAYLOAD(...)                                                                               \
    ((struct payload){(const uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__}})

/* How a PID or a DID carries a number: as (value + offset) * steps_per_unit. */
struct scaling {
    uint16_t id;
    uint8_t width;
    double offset;
    double steps_per_unit;
};

/* The first `width` bytes, 4 at most. */
uint32_t read_big_endian(const uint8_t *bytes, size_t width);

void message_put(struct message *message, uint32_t number, size_t width);

/* The nearest step that the width can hold. NAN gives 0. */
void message_put_scaled(struct message *message, const struct scaling *scaling, double value);
double read_scaled(const uint8_t *bytes, const struct scaling *scaling);

/* Exactly `width` bytes: a shorter text is filled up with zeroes. */
void message_put_text(struct message *message, const char *text, size_t width);
