#include <math.h>

#include "core/com/com_signal.h"
#include "core/control/input.h"
#include "support/frames.h"
#include "support/unit.h"

enum {
    NO_READING = -1,
};

static struct signal_layout byte_at(uint16_t byte)
{
    return (struct signal_layout){.start_bit = (uint16_t)(byte * 8), .length_bits = 8, .factor = 1};
}

/* Byte 1 is a temperature: twice the raw value, less 40. */
static struct com_signal temperature(void)
{
    return (struct com_signal){
        .layout = {8, 8, false, SIGNAL_UNSIGNED, 2, -40}, .min = -38, .max = 200};
}

#define RANGES(count, ...)                                                                         \
    {                                                                                              \
        (const struct raw_range[]){__VA_ARGS__}, count                                             \
    }

static struct sample sample;

static int quality_of(const struct com_signal *binding, const char *frame_text)
{
    struct frame frame = frame_from_text(frame_text);

    return com_signal_read(binding, &frame, &sample) ? (int)sample.quality : NO_READING;
}

TEST(the_dbc_range_includes_its_ends)
{
    struct com_signal binding = temperature();

    assert_int_equal(quality_of(&binding, "100#0000"), SAMPLE_TOO_LOW);
    assert_int_equal(quality_of(&binding, "100#0001"), SAMPLE_VALID);
    assert_true(sample.value == -38);
    assert_int_equal(quality_of(&binding, "100#0078"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#0079"), SAMPLE_TOO_HIGH);
    assert_true(sample.value == 202);
}

TEST(a_short_frame_or_a_float_that_is_no_number_is_invalid)
{
    struct com_signal binding = temperature();

    assert_int_equal(quality_of(&binding, "100#32"), SAMPLE_INVALID);
    assert_true(isnan(sample.value));
    binding.layout = (struct signal_layout){7, 32, true, SIGNAL_FLOAT, 1, 0};
    assert_int_equal(quality_of(&binding, "100#7FC00000"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#7F800000"), SAMPLE_INVALID);
}

TEST(marked_values_are_invalid_or_no_reading_at_all)
{
    struct com_signal binding = temperature();

    binding.invalid = (struct raw_ranges)RANGES(2, {5, 5}, {10, 12}, {20, 20});
    binding.no_reading = (struct raw_ranges)RANGES(1, {255, 255});
    assert_int_equal(quality_of(&binding, "100#0005"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#0009"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#000A"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#000C"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#000D"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#0014"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#00FF"), NO_READING);
}

TEST(a_range_follows_the_order_of_its_signals_type)
{
    struct com_signal binding = {.layout = {7, 8, true, SIGNAL_SIGNED, 1, 0}, -INFINITY, INFINITY};

    binding.invalid = (struct raw_ranges)RANGES(1, {0xFE, 1});
    assert_int_equal(quality_of(&binding, "100#FD"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#FF"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#01"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#02"), SAMPLE_VALID);

    binding.layout = (struct signal_layout){7, 32, true, SIGNAL_FLOAT, 1, 0};
    binding.invalid = (struct raw_ranges)RANGES(1, {0xC0000000, 0xBF800000}); /* -2 to -1 */
    assert_int_equal(quality_of(&binding, "100#C0000000"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#BFC00000"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#BF000000"), SAMPLE_VALID);

    binding.layout = (struct signal_layout){7, 64, true, SIGNAL_UNSIGNED, 1, 0};
    binding.invalid = (struct raw_ranges)RANGES(1, {UINT64_MAX, UINT64_MAX});
    assert_int_equal(quality_of(&binding, "100#FFFFFFFFFFFFFFFF"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#FFFFFFFFFFFFFFFE"), SAMPLE_VALID);
}

TEST(every_multiplexor_must_select_the_signal)
{
    struct com_signal binding = temperature();

    binding.multiplexors =
        (struct signal_test[]){{byte_at(0), RANGES(1, {1, 2})}, {byte_at(2), RANGES(1, {7, 7})}};
    binding.multiplexor_count = 2;
    assert_int_equal(quality_of(&binding, "100#024007"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#034007"), NO_READING);
    assert_int_equal(quality_of(&binding, "100#024008"), NO_READING);
    assert_int_equal(quality_of(&binding, "100#0240"), NO_READING);
}

TEST(a_validity_signal_must_be_there_and_good)
{
    struct com_signal binding = temperature();

    binding.validity = &(struct signal_test){byte_at(2), RANGES(1, {3, 3})};
    assert_int_equal(quality_of(&binding, "100#004003"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#004002"), SAMPLE_INVALID);
    assert_int_equal(quality_of(&binding, "100#0040"), SAMPLE_INVALID);
}

TEST(translations_replace_the_scale_and_leave_other_values_invalid)
{
    struct com_signal binding = temperature();

    binding.translations = (struct translation[]){{4, IGNITION_RUN, 0}, {8, IGNITION_START, 0}};
    for (binding.translation_count = 1; binding.translation_count <= 2;
         binding.translation_count++) {
        assert_int_equal(quality_of(&binding, "100#0004"), SAMPLE_VALID);
        assert_true(sample.value == IGNITION_RUN);
        assert_int_equal(quality_of(&binding, "100#0008"),
                         binding.translation_count == 2 ? SAMPLE_VALID : SAMPLE_INVALID);
    }
}

TEST(a_signal_holds_a_value_to_half_a_step_and_a_float_to_a_millionth)
{
    struct com_signal binding = temperature();

    assert_true(com_signal_holds(&binding, -41, false));
    assert_false(com_signal_holds(&binding, -41.1, false));
    assert_true(com_signal_holds(&binding, -38, true));
    assert_false(com_signal_holds(&binding, -38.5, true));
    binding.translations = &(struct translation){4, 10, 0};
    binding.translation_count = 1;
    assert_true(com_signal_holds(&binding, 10, false));
    assert_false(com_signal_holds(&binding, 10.5, false));
    binding = (struct com_signal){.layout = {0, 32, false, SIGNAL_FLOAT, 1, 0}};
    assert_true(com_signal_holds(&binding, 123456789, false));
    assert_false(com_signal_holds(&binding, 1e39, false));
}

TEST(of_two_translations_that_are_as_near_the_first_is_written)
{
    struct com_signal binding = {.translations =
                                     (struct translation[]){{4, 0, 0}, {5, 2, 0}, {6, 1, 0}},
                                 .translation_count = 2};

    assert_true(com_signal_raw_of(&binding, 1) == 4);
}

TEST(writing_changes_only_the_multiplexors_and_validity_that_need_it)
{
    struct com_signal binding = temperature();
    struct frame frame = frame_from_text("100#02000909");

    binding.multiplexors =
        (struct signal_test[]){{byte_at(0), RANGES(1, {1, 2})}, {byte_at(2), RANGES(1, {7, 7})}};
    binding.multiplexor_count = 1;
    binding.validity = &(struct signal_test){.layout = byte_at(3)};
    com_signal_select(&binding, &frame);
    com_signal_write(&binding, 0, &frame);
    assert_string_equal(frame_to_text(&frame).text, "100#02140909");
}

TEST(float_noise_does_not_push_a_value_in_steps_of_0_00001_out_of_its_range)
{
    struct com_signal binding = {.layout = {0, 8, false, SIGNAL_UNSIGNED, 0.00001, 0},
                                 .max = 0.00003};

    assert_int_equal(quality_of(&binding, "100#03"), SAMPLE_VALID);
    assert_int_equal(quality_of(&binding, "100#04"), SAMPLE_TOO_HIGH);
}

TEST(a_signal_holds_each_of_its_steps_exactly_even_between_two_millionths)
{
    struct com_signal binding = {.layout = {0, 16, false, SIGNAL_UNSIGNED, 1.0 / 128, 0}};

    for (int raw = 0; raw <= UINT16_MAX; raw++) {
        assert_true(com_signal_holds(&binding, raw / 128.0, true));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_dbc_range_includes_its_ends),
        cmocka_unit_test(a_short_frame_or_a_float_that_is_no_number_is_invalid),
        cmocka_unit_test(marked_values_are_invalid_or_no_reading_at_all),
        cmocka_unit_test(a_range_follows_the_order_of_its_signals_type),
        cmocka_unit_test(every_multiplexor_must_select_the_signal),
        cmocka_unit_test(a_validity_signal_must_be_there_and_good),
        cmocka_unit_test(translations_replace_the_scale_and_leave_other_values_invalid),
        cmocka_unit_test(a_signal_holds_a_value_to_half_a_step_and_a_float_to_a_millionth),
        cmocka_unit_test(of_two_translations_that_are_as_near_the_first_is_written),
        cmocka_unit_test(writing_changes_only_the_multiplexors_and_validity_that_need_it),
        cmocka_unit_test(float_noise_does_not_push_a_value_in_steps_of_0_00001_out_of_its_range),
        cmocka_unit_test(a_signal_holds_each_of_its_steps_exactly_even_between_two_millionths),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
