/* The parts of the core that only a diagnostic client calls. */
#include "core/diag/isotp.h"
#include "core/diag/obd_ids.h"
#include "support/frames.h"
#include "support/tester.h"

static struct hex opening_of(const char *text)
{
    struct frame frame = frame_from_text(text);
    struct payload opening = isotp_read_opening(&frame);

    return hex_of(opening.bytes, opening.length);
}

TEST(a_message_s_opening_follows_its_header)
{
    assert_hex(opening_of("7E8#037F1978AAAAAAAA"), "7F 19 78");
    assert_hex(opening_of("7E8#1014490201314730"), "49 02 01 31 47 30");
    assert_hex(opening_of("7E8#1FFF5902FF011800"), "59 02 FF 01 18 00");
    /* ISO 15765-2: past 4,095 bytes, the length takes four bytes of its own. */
    assert_hex(opening_of("7E8#1000000010005902"), "59 02");
    assert_hex(opening_of("7E8#2146414E45433457"), "");
}

/* The pairs of ISO 15765-4. */
TEST(a_reply_s_id_gives_the_request_s)
{
    assert_int_equal(obd_request_id(0x7EA, false), 0x7E2);
    assert_int_equal(obd_request_id(0x18DAF111, true), 0x18DA11F1);
    /* A tester at another address, by ISO 15765-2's normal fixed addressing. */
    assert_int_equal(obd_request_id(0x18DAFA11, true), 0x18DA11FA);
}

/* SAE J1979: PID 05 is A - 40 degC, and PID 0C is (256 A + B) / 4 rpm. */
TEST(a_scaled_value_is_read_as_its_pid_says)
{
    assert_float_equal(read_scaled((const uint8_t[]){0x7B}, &(struct scaling){0x05, 1, 40, 1}), 83,
                       0);
    assert_float_equal(read_scaled((const uint8_t[]){0x1A, 0xF8}, &(struct scaling){0x0C, 2, 0, 4}),
                       1726, 0);
}

/* DID 0100 is N / 10 - 40 degC. */
TEST(an_offset_is_in_the_values_unit_and_not_in_steps)
{
    assert_float_equal(
        read_scaled((const uint8_t[]){0x05, 0x14}, &(struct scaling){0x0100, 2, 40, 10}), 90, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_s_opening_follows_its_header),
        cmocka_unit_test(a_reply_s_id_gives_the_request_s),
        cmocka_unit_test(a_scaled_value_is_read_as_its_pid_says),
        cmocka_unit_test(an_offset_is_in_the_values_unit_and_not_in_steps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
