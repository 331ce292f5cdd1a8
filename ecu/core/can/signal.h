/* Reads and writes one signal in a frame's data, as a DBC file lays it out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum signal_type {
    SIGNAL_UNSIGNED,
    SIGNAL_SIGNED,
    SIGNAL_FLOAT, /* IEEE 754, 32 or 64 bits */
};

struct signal_layout {
    uint16_t start_bit;  /* the lowest bit if little-endian, else the highest */
    uint8_t length_bits; /* 1 to 64 */
    bool big_endian;
    enum signal_type type;
    double factor;
    double offset;
};

/* Big-endian bits run from each byte's top to its bottom, so number them in that order. */
static inline unsigned signal_first_position(const struct signal_layout *layout)
{
    return layout->big_endian ? layout->start_bit ^ 7U : layout->start_bit;
}

/* How long a frame must be to hold the signal. The functions below trust that `data` is. */
static inline size_t signal_end_byte(const struct signal_layout *layout)
{
    return (signal_first_position(layout) + layout->length_bits + 7) / 8;
}

/* A raw value is the signal's bits, at the low end of a 64-bit integer. */
uint64_t signal_read_bits(const struct signal_layout *layout, const uint8_t *data);
void signal_write_bits(const struct signal_layout *layout, uint8_t *data, uint64_t bits);

uint64_t signal_all_ones(const struct signal_layout *layout);

/* Whether `one` stands for no more than `other`. A float that is no number is in no order. */
bool signal_raw_at_most(const struct signal_layout *layout, uint64_t one, uint64_t other);

/* The number that a raw value stands for, before factor and offset. Past 2^53 it is rounded. */
double signal_raw_value(const struct signal_layout *layout, uint64_t bits);

/* The nearest that the signal holds to such a number: as a raw value, and as a number. */
uint64_t signal_nearest_raw(const struct signal_layout *layout, double number);
double signal_nearest_number(const struct signal_layout *layout, double number);

/* The physical value. */
double signal_decode(const struct signal_layout *layout, const uint8_t *data);

/* Writes the nearest value that the signal can hold. */
void signal_encode(const struct signal_layout *layout, uint8_t *data, double value);

/* Rounds to a millionth, so that 1470 * 0.1 - 40 compares as the 107 that was meant. */
double without_float_noise(double value);
