/* Expected bytes are worked out from the DBC format, IEEE 754 and the CRC catalogue. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/can/signal.h"
#include "support/unit.h"

static struct signal_layout intel(uint16_t start_bit, uint8_t length_bits, enum signal_type type)
{
    return (struct signal_layout){start_bit, length_bits, false, type, 1, 0};
}

static struct signal_layout motorola(uint16_t start_bit, uint8_t length_bits, enum signal_type type)
{
    return (struct signal_layout){start_bit, length_bits, true, type, 1, 0};
}

static uint64_t encoded_bits(struct signal_layout layout, double value)
{
    uint8_t data[8] = {0};

    signal_encode(&layout, data, value);
    return signal_read_bits(&layout, data);
}

TEST(big_endian_starts_at_its_highest_bit)
{
    struct signal_layout layout = {3, 12, true, SIGNAL_UNSIGNED, 0.1, -40};
    uint8_t data[] = {0xF5, 0xAA};

    assert_true(without_float_noise(signal_decode(&layout, data)) == 105);
    signal_encode(&layout, data, 107);
    assert_memory_equal(data, "\xF5\xBE", 2);
}

TEST(little_endian_starts_at_its_lowest_bit_and_spares_its_neighbours)
{
    struct signal_layout layout = intel(6, 12, SIGNAL_UNSIGNED);
    uint8_t data[] = {0xBF, 0x12, 0xFD, 0xFF};

    assert_int_equal(signal_read_bits(&layout, data), 0x44A);
    signal_write_bits(&layout, data, 0xF801);
    assert_memory_equal(data, "\x7F\x00\xFE\xFF", 4);
}

TEST(a_signal_ends_with_the_last_byte_that_it_touches)
{
    const struct {
        struct signal_layout layout;
        size_t end_byte;
    } cases[] = {
        {intel(0, 8, SIGNAL_UNSIGNED), 1},       {intel(1, 8, SIGNAL_UNSIGNED), 2},
        {intel(504, 8, SIGNAL_UNSIGNED), 64},    {motorola(7, 8, SIGNAL_UNSIGNED), 1},
        {motorola(6, 8, SIGNAL_UNSIGNED), 2},    {motorola(0, 1, SIGNAL_UNSIGNED), 1},
        {motorola(56, 16, SIGNAL_UNSIGNED), 10},
    };

    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        assert_int_equal(signal_end_byte(&cases[i].layout), cases[i].end_byte);
    }
}

TEST(signed_signals_are_twos_complement)
{
    struct signal_layout byte = intel(0, 8, SIGNAL_SIGNED);
    struct signal_layout wide = intel(0, 64, SIGNAL_SIGNED);
    struct signal_layout plain = intel(0, 8, SIGNAL_UNSIGNED);

    assert_true(signal_raw_value(&byte, 0x7F) == 127);
    assert_true(signal_raw_value(&byte, 0x80) == -128);
    assert_true(signal_raw_value(&byte, 0xFF) == -1);
    assert_true(signal_raw_value(&wide, UINT64_MAX) == -1);
    assert_true(signal_raw_value(&plain, 0xFF) == 255);
    assert_int_equal(encoded_bits(byte, -1), 0xFF);
    assert_int_equal(encoded_bits(byte, -127), 0x81);
}

TEST(encoding_rounds_to_the_nearest_step)
{
    struct signal_layout tenths = {0, 8, false, SIGNAL_UNSIGNED, 0.1, 0};

    assert_int_equal(encoded_bits(tenths, 0.3), 3);
    assert_int_equal(encoded_bits(tenths, 0.34), 3);
    assert_int_equal(encoded_bits(tenths, 0.36), 4);
}

TEST(encoding_saturates)
{
    assert_int_equal(encoded_bits(intel(0, 8, SIGNAL_UNSIGNED), 256), 255);
    assert_int_equal(encoded_bits(intel(0, 8, SIGNAL_UNSIGNED), -1), 0);
    assert_int_equal(encoded_bits(intel(0, 8, SIGNAL_UNSIGNED), NAN), 0);
    assert_int_equal(encoded_bits(intel(0, 8, SIGNAL_SIGNED), 128), 0x7F);
    assert_int_equal(encoded_bits(intel(0, 8, SIGNAL_SIGNED), -129), 0x80);
    assert_int_equal(encoded_bits(intel(0, 64, SIGNAL_UNSIGNED), 0x1p64), UINT64_MAX);
    assert_int_equal(encoded_bits(intel(0, 64, SIGNAL_UNSIGNED), 0x1.8p63), UINT64_C(3) << 62);
    assert_int_equal(encoded_bits(intel(0, 32, SIGNAL_FLOAT), DBL_MAX), 0x7F7FFFFF);
    assert_int_equal(encoded_bits(intel(0, 32, SIGNAL_FLOAT), -DBL_MAX), 0xFF7FFFFF);
}

TEST(floats_are_ieee_754)
{
    struct signal_layout single = motorola(7, 32, SIGNAL_FLOAT);
    struct signal_layout wide = intel(0, 64, SIGNAL_FLOAT);

    assert_true(signal_decode(&single, (const uint8_t *)"\x42\xD7\x00\x00") == 107.5);
    assert_true(signal_raw_value(&wide, UINT64_C(0xC05AE00000000000)) == -107.5);
    assert_int_equal(encoded_bits(single, 107.5), 0x42D70000);
    assert_int_equal(encoded_bits(wide, -107.5), UINT64_C(0xC05AE00000000000));
}

TEST(float_noise_goes_and_a_millionth_stays)
{
    assert_true(without_float_noise(0.1 + 0.2) == 0.3);
    assert_true(without_float_noise(107.000001) == 107.000001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(big_endian_starts_at_its_highest_bit),
        cmocka_unit_test(little_endian_starts_at_its_lowest_bit_and_spares_its_neighbours),
        cmocka_unit_test(a_signal_ends_with_the_last_byte_that_it_touches),
        cmocka_unit_test(signed_signals_are_twos_complement),
        cmocka_unit_test(encoding_rounds_to_the_nearest_step),
        cmocka_unit_test(encoding_saturates),
        cmocka_unit_test(floats_are_ieee_754),
        cmocka_unit_test(float_noise_goes_and_a_millionth_stays),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
