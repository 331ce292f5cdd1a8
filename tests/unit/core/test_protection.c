/* The frames are real cars', and those of the AUTOSAR E2E test suites; Subaru's and Tesla's are
 * worked out by hand. */
#include <glib.h>
#include <string.h>

#include "core/com/protection.h"
#include "support/frames.h"
#include "support/unit.h"

#define LITTLE(start, bits)                                                                        \
    {                                                                                              \
        start, bits, false, SIGNAL_UNSIGNED, 1, 0                                                  \
    }
#define BIG(start, bits)                                                                           \
    {                                                                                              \
        start, bits, true, SIGNAL_UNSIGNED, 1, 0                                                   \
    }
#define BYTE(index) LITTLE((index)*8, 8)
#define MQB_LIST                                                                                   \
    {                                                                                              \
        0xE9, 0x65                                                                                 \
    }

static const struct vector {
    const char *schemes; /* that share the rule */
    const char *frame;
    struct protection protection;
} vectors[] = {
    {"j1850", "100#3132333435363738394B", {.checksum = BYTE(9)}},
    {"j1850", "100#3132334B343536373839", {.checksum = BYTE(3)}},
    {"j1850 chrysler", "108#0A00079F07DC60EF", {.checksum = BIG(63, 8)}},
    {"j1850", "130#B17F70800000075F", {.checksum = BYTE(7)}},
    {"toyota", "1C4#08A11D486F403EC8", {.checksum = BYTE(7)}},
    {"toyota", "260#080016000000058D", {.checksum = BYTE(7)}},
    {"honda", "158#0000000000000118", {.checksum = BIG(59, 4)}},
    {"honda", "324#7A5A012B00000010", {.checksum = BIG(59, 4)}},
    {"honda", "10000001#0207", {.checksum = BIG(11, 4)}},
    {"subaru tesla", "13A#4A00000102030405", {.checksum = BYTE(0)}},
    {"subaru tesla", "257#0000000102030463", {.checksum = BYTE(7)}},
    {"xor vw-pq", "050#00A9F851", {.checksum = BYTE(3)}},
    {"xor vw-pq", "4A8#0000068000009016", {.checksum = BYTE(7)}},
    {"hyundai", "260#040604301A8C7D0C", {.checksum = LITTLE(56, 4)}},
    {"hyundai", "260#040604301A8C7D1B", {.checksum = LITTLE(56, 4)}},
    {"hyundai", "10000000#3D", {.checksum = LITTLE(0, 4)}},
    {"sum", "153#200000FF00FFA0BE", {.checksum = BYTE(7)}},
    {"sum", "153#200000FF00FFB0CE", {.checksum = BYTE(7)}},
    {"e2e-2 e2e-22 vw-mqb", "121#B90000C039467EFE", {LITTLE(8, 4), .checksum = BYTE(0), MQB_LIST}},
    {"e2e-2 e2e-22 vw-mqb", "121#853120001A467EFE", {LITTLE(8, 4), .checksum = BYTE(0), MQB_LIST}},
    {"e2e-1 e2e-11", "100#CC00000000000000", {.checksum = BYTE(0), {0x123}}},
    {"e2e-1 e2e-11", "100#9101000000000000", {.checksum = BYTE(0), {0x123}}},
    {"e2e-5", "100#1CCA000000000000", {.checksum = LITTLE(0, 16), {0x1234}}},
    {"e2e-5", "100#CF8D010000000000", {.checksum = LITTLE(0, 16), {0x1234}}},
    {"ford",
     "202#044D1800600002AA",
     {.checksum = BYTE(1), .covered = {BIG(55, 16), BIG(22, 4), BIG(38, 2)}, 3}},
    {"ford",
     "415#037ED47608070807",
     {.checksum = BYTE(3), .covered = {BIG(7, 16), BIG(21, 4), BIG(23, 2)}, 3}},
};

static const struct scheme *scheme_named(const char *name)
{
    for (size_t i = 0; i < scheme_count; i++) {
        if (strcmp(schemes[i].name, name) == 0) {
            return &schemes[i];
        }
    }
    fail_msg("no scheme %s", name);
}

static enum integrity check_alone(const struct protection *protection, const struct frame *frame)
{
    return protection_check(protection, &(struct counter_state){0}, frame);
}

static void check_vector(const struct protection *protection, const char *text)
{
    struct frame good = frame_from_text(text);
    struct frame rebuilt = good;
    uint8_t protected_bits[FRAME_FD_BYTES];

    assert_int_equal(check_alone(protection, &good), INTEGRITY_OK);
    signal_write_bits(&protection->checksum, rebuilt.data, 0x5555);
    signal_write_bits(&protection->counter, rebuilt.data, 0x5555);
    protection_fill(protection, signal_read_bits(&protection->counter, good.data), &rebuilt);
    assert_string_equal(frame_to_text(&rebuilt).text, text);

    memset(protected_bits, protection->covered_count > 0 ? 0 : 0xFF, sizeof protected_bits);
    signal_write_bits(&protection->checksum, protected_bits, UINT64_MAX);
    for (size_t i = 0; i < protection->covered_count; i++) {
        signal_write_bits(&protection->covered[i], protected_bits, UINT64_MAX);
    }
    for (unsigned bit = 0; bit < good.length * 8U; bit++) {
        struct frame flipped = good;
        uint8_t mask = (uint8_t)(1 << bit % 8);

        flipped.data[bit / 8] ^= mask;
        assert_int_equal(check_alone(protection, &flipped),
                         protected_bits[bit / 8] & mask ? INTEGRITY_BAD_CHECKSUM : INTEGRITY_OK);
    }
}

TEST(each_vector_verifies_is_rebuilt_and_fails_with_any_protected_bit_flipped)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++) {
        g_auto(GStrv) names = g_strsplit(vectors[i].schemes, " ", -1);
        struct protection protection = vectors[i].protection;

        for (char **name = names; *name != NULL; name++) {
            protection.scheme = scheme_named(*name);
            assert_int_equal(protection.scheme->width_bits, protection.checksum.length_bits);
            check_vector(&protection, vectors[i].frame);
            g_hash_table_add(tried, (gpointer)protection.scheme);
            assert_int_equal(protection.scheme->counter_last,
                             g_str_has_prefix(*name, "e2e-1") ? 14 : 0);
        }
    }
    assert_int_equal(g_hash_table_size(tried), scheme_count);
}

TEST(a_frame_must_hold_its_counter_its_checksum_and_what_that_covers)
{
    struct frame frame = frame_from_text("100#FF00");
    struct protection counter = {.counter = BYTE(1)};
    struct protection ford = {
        .scheme = scheme_named("ford"), .checksum = BYTE(0), .covered = {BYTE(1), BYTE(9)}, 1};
    struct protection xor = {.scheme = scheme_named("xor"), .checksum = BYTE(1)};

    assert_int_equal(check_alone(&counter, &frame), INTEGRITY_OK);
    assert_int_equal(check_alone(&ford, &frame), INTEGRITY_OK);
    frame.length = 1;
    assert_int_equal(check_alone(&counter, &frame), INTEGRITY_TOO_SHORT);
    assert_int_equal(check_alone(&ford, &frame), INTEGRITY_TOO_SHORT);
    assert_int_equal(check_alone(&xor, &frame), INTEGRITY_TOO_SHORT);
}

static void assert_counts(uint64_t step, uint64_t last, const char *expected)
{
    struct protection protection = {BYTE(0), step, last, .scheme = NULL};
    struct counter_state counter = {0};

    for (; *expected != '\0'; expected++) {
        protection_count(&protection, &counter);
        assert_int_equal(counter.value, g_ascii_xdigit_value(*expected));
    }
}

TEST(a_counter_starts_at_zero_steps_and_wraps_after_its_last_value)
{
    assert_counts(1, 3, "0123012");
    assert_counts(1, 14, "0123456789ABCDE01");
    assert_counts(2, 15, "02468ACE02");
    assert_counts(2, 4, "0241302");
}

TEST(a_counter_is_held_against_the_last_frame_with_a_good_checksum)
{
    static const struct {
        const char *frame;
        enum integrity integrity;
    } frames[] = {
        {"100#0202", INTEGRITY_OK},
        {"100#0303", INTEGRITY_OK},
        {"100#0000", INTEGRITY_OK},
        {"100#0000", INTEGRITY_COUNTER_REPEATED},
        {"100#0202", INTEGRITY_COUNTER_JUMPED},
        {"100#0300", INTEGRITY_BAD_CHECKSUM},
        {"100#0303", INTEGRITY_OK},
    };
    struct protection protection = {LITTLE(0, 2), 1, 3, scheme_named("xor"), .checksum = BYTE(1)};
    struct protection no_counter = {.scheme = protection.scheme, .checksum = BYTE(1)};
    struct counter_state counter = {0};
    struct counter_state none = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        struct frame frame = frame_from_text(frames[i].frame);
        bool is_bad = frames[i].integrity == INTEGRITY_BAD_CHECKSUM;

        assert_int_equal(protection_check(&protection, &counter, &frame), frames[i].integrity);
        assert_int_equal(protection_check(&no_counter, &none, &frame),
                         is_bad ? INTEGRITY_BAD_CHECKSUM : INTEGRITY_OK);
    }
}

TEST(one_bit_is_enough_for_a_counter)
{
    struct protection toggle = {LITTLE(0, 1), 1, 1, .scheme = NULL};
    struct frame frame = frame_from_text("100#01");
    struct counter_state counter = {0};

    assert_true(is_protected(&toggle));
    assert_false(is_protected(&(struct protection){0}));
    assert_int_equal(protection_check(&toggle, &counter, &frame), INTEGRITY_OK);
    assert_int_equal(protection_check(&toggle, &counter, &frame), INTEGRITY_COUNTER_REPEATED);
}

TEST(each_data_id_mode_of_profile_1_gives_autosars_frames)
{
    static const char *const frames[DATA_ID_MODE_COUNT][2] = {
        {"100#CC00000000000000", "100#9101000000000000"},
        {"100#CE00000000000000", "100#0201000000000000"},
        {"100#CE00000000000000", "100#9301000000000000"},
        {"100#2A10000000000000", "100#7711000000000000"}};
    struct protection protection = {LITTLE(8, 4),          1,       14,
                                    scheme_named("e2e-1"), BYTE(0), .data_ids = {0x123}};
    struct frame frame = frame_from_text("100#0000000000000000");

    for (enum data_id_mode mode = 0; mode < DATA_ID_MODE_COUNT; mode++) {
        protection.data_id_mode = mode;
        for (unsigned counter = 0; counter <= 1; counter++) {
            protection_fill(&protection, counter, &frame);
            assert_string_equal(frame_to_text(&frame).text, frames[mode][counter]);
            assert_int_equal(check_alone(&protection, &frame), INTEGRITY_OK);
        }
    }
    protection.data_ids[0] = 0x223; /* only the nibble tells it from that frame's */
    assert_int_equal(check_alone(&protection, &frame), INTEGRITY_BAD_CHECKSUM);
}

TEST(a_counter_that_has_a_first_value_starts_and_wraps_there)
{
    const struct protection protection = {LITTLE(0, 2), 1, 3, .counter_first = 1};
    struct counter_state counter = {0};

    for (unsigned i = 0; i < 7; i++) {
        protection_count(&protection, &counter);
        assert_int_equal(counter.value, 1 + i % 3);
    }
}

TEST(the_alternating_mode_takes_the_low_byte_with_each_even_counter_and_else_the_high_one)
{
    struct protection alternating = {LITTLE(8, 4), .scheme = scheme_named("e2e-1"),
                                     .checksum = BYTE(0), .data_ids = {0x123},
                                     .data_id_mode = DATA_ID_ALT};
    struct protection one_byte = alternating;
    struct frame frame = frame_from_text("100#0000000000000000");

    one_byte.data_id_mode = DATA_ID_LOW;
    for (unsigned counter = 0; counter <= 14; counter++) {
        one_byte.data_ids[0] = counter % 2 == 0 ? 0x23 : 0x01;
        protection_fill(&alternating, counter, &frame);
        assert_int_equal(check_alone(&one_byte, &frame), INTEGRITY_OK);
    }
}

TEST(the_data_ids_nibble_fills_the_other_half_of_the_counters_byte_and_no_more)
{
    static const struct {
        struct signal_layout counter;
        uint8_t byte;
    } cases[] = {
        {LITTLE(8, 4), 0xA5}, {BIG(11, 4), 0xA5}, {LITTLE(12, 4), 0x5A}, {BIG(15, 4), 0x5A}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct protection protection = {cases[i].counter, .scheme = scheme_named("e2e-1"),
                                        .checksum = BYTE(0), .data_ids = {0xA23},
                                        .data_id_mode = DATA_ID_NIBBLE};
        struct frame frame = frame_from_text("100#00FFFF");

        protection_fill(&protection, 5, &frame);
        assert_int_equal(frame.data[1], cases[i].byte);
        assert_int_equal(frame.data[2], 0xFF);
    }
}

TEST(with_no_protection_even_an_empty_frame_is_good)
{
    struct frame empty = frame_from_text("100#");

    assert_int_equal(check_alone(&no_protection, &empty), INTEGRITY_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_vector_verifies_is_rebuilt_and_fails_with_any_protected_bit_flipped),
        cmocka_unit_test(a_frame_must_hold_its_counter_its_checksum_and_what_that_covers),
        cmocka_unit_test(a_counter_starts_at_zero_steps_and_wraps_after_its_last_value),
        cmocka_unit_test(a_counter_is_held_against_the_last_frame_with_a_good_checksum),
        cmocka_unit_test(each_data_id_mode_of_profile_1_gives_autosars_frames),
        cmocka_unit_test(a_counter_that_has_a_first_value_starts_and_wraps_there),
        cmocka_unit_test(one_bit_is_enough_for_a_counter),
        cmocka_unit_test(
            the_alternating_mode_takes_the_low_byte_with_each_even_counter_and_else_the_high_one),
        cmocka_unit_test(the_data_ids_nibble_fills_the_other_half_of_the_counters_byte_and_no_more),
        cmocka_unit_test(with_no_protection_even_an_empty_frame_is_good),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
