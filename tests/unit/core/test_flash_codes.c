#include "core/dtc/flash.h"
#include "support/tester.h"

/* One character is 0.4 s of the MIL. */
#define TWELVE "#...#.#........"
#define FOURTEEN "#...#.#.#.#........"
#define FIFTEEN "#...#.#.#.#.#........"
#define TWENTY_FOUR "#.#...#.#.#.#........"
#define THRICE(code) code code code

#define SLOT_US INT64_C(400000)

static const uint8_t numbers[DTCS_MAX] = {
    [DTC_P0115] = 15, [DTC_P0117] = 14, [DTC_P0118] = 15,
    [DTC_P0500] = 24, [DTC_U0424] = 1,  [DTC_P0530] = 20,
};

/* Steps only when the flasher asks to be woken, as the node does. */
static void assert_flashes(dtc_set stored, const char *expected)
{
    struct flasher flasher;
    struct instant instant = {.wake_us = 7};
    char seen[512] = "";
    bool lit = false;

    flasher_start(&flasher, 7);
    for (int slot = 0; expected[slot] != '\0'; slot++) {
        if (instant.wake_us == 7 + slot * SLOT_US) {
            instant = instant_at(instant.wake_us);
            lit = flasher_step(&flasher, numbers, stored, &instant);
        }
        seen[slot] = lit ? '#' : '.';
    }
    assert_string_equal(seen, expected);
}

TEST(with_nothing_stored_the_mil_flashes_12_for_ever)
{
    assert_flashes(0, THRICE(THRICE(TWELVE)));
    assert_flashes(dtc_bit(DTC_U0164), THRICE(THRICE(TWELVE)));
}

TEST(each_stored_number_follows_three_times_in_rising_order)
{
    dtc_set coolant = dtc_bit(DTC_P0115) | dtc_bit(DTC_P0117) | dtc_bit(DTC_P0118);

    assert_flashes(dtc_bit(DTC_P0115), THRICE(TWELVE) THRICE(FIFTEEN) TWELVE);
    assert_flashes(coolant | dtc_bit(DTC_P0500), THRICE(TWELVE) THRICE(FOURTEEN) THRICE(FIFTEEN)
                                                     THRICE(TWENTY_FOUR) THRICE(TWELVE) FOURTEEN);
}

TEST(a_digit_of_0_has_no_flash)
{
    assert_flashes(dtc_bit(DTC_U0424) | dtc_bit(DTC_P0530),
                   THRICE(TWELVE) THRICE("#........") THRICE("#.#........") TWELVE);
}

static void assert_lumina_flashes(const char *input, double bad, const char *expected)
{
    struct fixture *fixture = fixture_start("lumina-apv");
    char seen[512] = "";

    tester_provoke(fixture, input, bad);
    fixture_hold(fixture, "AldlGrounded", 1);
    fixture_wait_us(fixture, SLOT_US / 2);
    for (size_t slot = 0; expected[slot] != '\0'; slot++) {
        seen[slot] = fixture_output(fixture, "Mil") ? '#' : '.';
        fixture_wait_us(fixture, SLOT_US);
    }
    assert_string_equal(seen, expected);
}

TEST(the_lumina_flashes_its_codes_on_mil_while_the_aldl_terminal_is_grounded)
{
    assert_lumina_flashes("CoolantTemp", 150, THRICE(TWELVE) THRICE(FOURTEEN) TWELVE);
    assert_lumina_flashes("CoolantTemp", -40, THRICE(TWELVE) THRICE(FIFTEEN) TWELVE);
    assert_lumina_flashes("VehicleSpeed", 301, THRICE(TWELVE) THRICE(TWENTY_FOUR) TWELVE);
}

TEST(nothing_past_the_last_code_is_flashed)
{
    const uint8_t flash_codes[DTCS_MAX + 1] = {[DTCS_MAX] = 99};
    struct flasher flasher;

    flasher_start(&flasher, 0);
    for (int64_t second = 0; second < 60; second++) {
        struct instant instant = instant_at(second * US_PER_S);

        flasher_step(&flasher, flash_codes, UINT32_MAX, &instant);
        assert_int_equal(flasher.code, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_nothing_stored_the_mil_flashes_12_for_ever),
        cmocka_unit_test(each_stored_number_follows_three_times_in_rising_order),
        cmocka_unit_test(a_digit_of_0_has_no_flash),
        cmocka_unit_test(the_lumina_flashes_its_codes_on_mil_while_the_aldl_terminal_is_grounded),
        cmocka_unit_test(nothing_past_the_last_code_is_flashed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
