#include "core/can/signal.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The part of a signal that lies in one byte. */
struct chunk {
    size_t byte;
    unsigned shift;
    unsigned width;
};

/* The chunk that starts with the value's bit number `bit`. */
static struct chunk chunk_at(const struct signal_layout *layout, unsigned bit)
{
    unsigned left = layout->length_bits - bit;
    unsigned position = layout->big_endian ? (signal_first_position(layout) + left - 1) ^ 7U
                                           : layout->start_bit + bit;
    unsigned room = 8 - position % 8;

    return (struct chunk){position / 8, position % 8, left < room ? left : room};
}

static uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

uint64_t signal_read_bits(const struct signal_layout *layout, const uint8_t *data)
{
    if (layout->length_bits == 0) {
        return 0;
    }
    struct chunk lowest = chunk_at(layout, 0);
    const uint8_t *byte = data + lowest.byte;
    uint64_t bits = *byte >> lowest.shift;

    for (unsigned bit = lowest.width; bit < layout->length_bits; bit += 8) {
        byte += layout->big_endian ? -1 : 1;
        bits |= (uint64_t)*byte << bit;
    }
    return bits & low_bits(layout->length_bits);
}

void signal_write_bits(const struct signal_layout *layout, uint8_t *data, uint64_t bits)
{
    for (unsigned bit = 0; bit < layout->length_bits;) {
        struct chunk chunk = chunk_at(layout, bit);
        uint64_t mask = low_bits(chunk.width) << chunk.shift;

        data[chunk.byte] =
            (uint8_t)((data[chunk.byte] & ~mask) | (bits >> bit << chunk.shift & mask));
        bit += chunk.width;
    }
}

static double float_from_bits(uint64_t bits, unsigned length_bits)
{
    if (length_bits == 32) {
        uint32_t narrow_bits = (uint32_t)bits;
        float narrow;

        memcpy(&narrow, &narrow_bits, sizeof narrow);
        return narrow;
    }
    double wide;

    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

static uint64_t float_to_bits(double value, unsigned length_bits)
{
    if (length_bits == 32) {
        float narrow = (float)fmax(-FLT_MAX, fmin(FLT_MAX, value));
        uint32_t narrow_bits;

        memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
        return narrow_bits;
    }
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double signal_raw_value(const struct signal_layout *layout, uint64_t bits)
{
    if (layout->type == SIGNAL_FLOAT) {
        return float_from_bits(bits, layout->length_bits);
    }
    if (layout->type == SIGNAL_SIGNED && bits > low_bits(layout->length_bits) / 2) {
        return -(double)((~bits & low_bits(layout->length_bits)) + 1);
    }
    return (double)bits;
}

uint64_t signal_all_ones(const struct signal_layout *layout)
{
    return low_bits(layout->length_bits);
}

bool signal_raw_at_most(const struct signal_layout *layout, uint64_t one, uint64_t other)
{
    if (layout->type == SIGNAL_FLOAT) {
        return signal_raw_value(layout, one) <= signal_raw_value(layout, other);
    }
    uint64_t sign_bit = layout->type == SIGNAL_SIGNED ? signal_all_ones(layout) / 2 + 1 : 0;

    return (one ^ sign_bit) <= (other ^ sign_bit);
}

double signal_decode(const struct signal_layout *layout, const uint8_t *data)
{
    return signal_raw_value(layout, signal_read_bits(layout, data)) * layout->factor +
           layout->offset;
}

static uint64_t integer_to_bits(const struct signal_layout *layout, double whole)
{
    uint64_t highest = low_bits(layout->length_bits);
    uint64_t lowest = 0;

    if (layout->type == SIGNAL_SIGNED) {
        highest /= 2;
        lowest = highest + 1;
    }
    if (whole >= (double)highest) {
        return highest;
    }
    if (whole > -(double)lowest) {
        return whole < 0 ? (uint64_t)(int64_t)whole & signal_all_ones(layout) : (uint64_t)whole;
    }
    return lowest; /* NaN too */
}

uint64_t signal_nearest_raw(const struct signal_layout *layout, double number)
{
    return layout->type == SIGNAL_FLOAT ? float_to_bits(number, layout->length_bits)
                                        : integer_to_bits(layout, round(number));
}

double signal_nearest_number(const struct signal_layout *layout, double number)
{
    return signal_raw_value(layout, signal_nearest_raw(layout, number));
}

void signal_encode(const struct signal_layout *layout, uint8_t *data, double value)
{
    signal_write_bits(layout, data,
                      signal_nearest_raw(layout, (value - layout->offset) / layout->factor));
}

double without_float_noise(double value)
{
    /* A large value has no millionths, and scaling it could only add noise. */
    return fabs(value) < 1e10 ? rint(value * 1e6) / 1e6 : value;
}
