/* The node as its shells see it: frames, deadlines, observers and identifiers. */
#include <math.h>

#include "core/node/identifiers.h"
#include "support/fixture.h"
#include "support/frames.h"
#include "support/storage.h"
#include "support/texts.h"

enum {
    COMMAND,
    DIAGNOSTICS,
};

static struct fixture *quiet_fixture(const char *profile)
{
    return fixture_launch(&(struct setup_request){.profile = profile, .no_timeouts = true}, NULL);
}

static void assert_last_frame(const struct fixture *fixture, size_t message, const char *text)
{
    struct frame_text sent = frame_to_text(&fixture->last_frames[message].frame);

    assert_string_equal(sent.text, text);
}

/* The CRCs are from crcmod: mkCrcFun(0x11D, initCrc=0, rev=False, xorOut=0xFF). */
TEST(frames_go_out_from_time_zero_with_a_counter_and_a_crc)
{
    struct fixture *fixture = quiet_fixture("l29");

    assert_last_frame(fixture, COMMAND, "6C0#000000000000000A");
    assert_last_frame(fixture, DIAGNOSTICS, "6C1#000000000000000A");
    fixture_send(fixture, "CoolantTemp", 110);
    assert_last_frame(fixture, COMMAND, "6C0#020164000100018F");
    fixture_wait_ms(fixture, 1500);
    assert_last_frame(fixture, COMMAND, "6C0#0201640001000092");
}

TEST(the_cycles_are_100_ms_and_1_s_with_the_key_off_too)
{
    struct fixture *fixture = quiet_fixture("l29");

    fixture_send(fixture, "Ignition", IGNITION_OFF);
    fixture_wait_ms(fixture, 9999);
    assert_int_equal(fixture->frame_counts[COMMAND], 100);
    assert_int_equal(fixture->frame_counts[DIAGNOSTICS], 10);
    assert_int_equal(fixture->node.deadline_us, 10 * US_PER_S);
}

TEST(a_change_goes_out_at_once_but_only_one_in_10_ms)
{
    struct fixture *fixture = quiet_fixture("truck-7.4l");

    fixture_wait_ms(fixture, 30);
    fixture_send(fixture, "CoolantTemp", 110);
    assert_output(fixture, "Relay1", 1);
    fixture_send(fixture, "CoolantTemp", 90);
    fixture_wait_us(fixture, 9999);
    assert_output(fixture, "Relay1", 1);
    fixture_wait_us(fixture, 1);
    assert_output(fixture, "Relay1", 0);

    /* A change that is undone within the gap is no news. */
    fixture_send(fixture, "CoolantTemp", 110);
    fixture_send(fixture, "CoolantTemp", 90);
    fixture_wait_ms(fixture, 60);
    assert_int_equal(fixture->frame_counts[COMMAND], 4);
    assert_int_equal(fixture->frame_counts[DIAGNOSTICS], 1);
    assert_int_equal(fixture->last_frames[COMMAND].time_us, 100 * US_PER_MS);
}

TEST(an_idle_node_wakes_only_for_its_own_frames)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){0}, NULL);

    for (int64_t tenth = 1; tenth < 1000; tenth++) {
        assert_int_equal(fixture->node.deadline_us, tenth * 100 * US_PER_MS);
        node_advance(&fixture->node, fixture->node.deadline_us);
    }
}

TEST(a_deadline_comes_before_a_frame_of_the_same_time)
{
    struct fixture *fixture = fixture_start("l29");
    struct frame coolant = frame_from_text("6E0#04B0");

    node_receive(&fixture->node, 6 * US_PER_S, &coolant);
    assert_true(fixture->node.control.status.active_codes & dtc_bit(DTC_U0100));
}

TEST(a_frame_that_changes_nothing_costs_no_step)
{
    const char *input = "Ignition=traffic";
    const char *const frames[] = {"123#", "6E0#04B1"};

    for (size_t i = 0; i < 4; i++) {
        struct fixture *fixture = fixture_launch(
            &(struct setup_request){.binding.inputs = {&input, i / 2}, .xcp = true}, NULL);

        fixture_send(fixture, "CoolantTemp", 70);
        fixture->node.deadline_us = 1; /* a step would put this right */
        fixture_receive(fixture, frames[i % 2]);
        assert_int_equal(fixture->node.deadline_us, 1);
    }
}

TEST(an_output_of_zero_is_encoded_from_the_first_frame_on)
{
    struct setup *setup =
        setup_from_texts("BO_ 256 Fan: 1 FanEcu\n SG_ FanLevel : 0|8@1+ (1,-5) [0|0] \"\" X\n",
                         "[CoolantTemp]\nfrom = 70\n");
    static struct tx_scheduler tx;
    struct frame frame;

    tx_reopen(&tx, &setup->node.table, SENT_BY_NODE);
    tx_set(&tx, output_slot(OUTPUT_FAN_LEVEL), 0, 0);
    assert_true(tx_poll(&tx, 0, &frame));
    assert_int_equal(frame.data[0], 5);
}

TEST(a_fault_comes_at_its_own_time)
{
    struct fixture *fixture = quiet_fixture("geo-no-ac");

    node_set_fault(&fixture->node, 150 * US_PER_MS,
                   &(struct fault){.part = fixture->setup->node.profile.output_parts[OUTPUT_RELAY1],
                                   .kind = FAULT_OPEN});
    assert_int_equal(fixture->last_frames[COMMAND].time_us, 150 * US_PER_MS);
    assert_output(fixture, "Fan1Speed", 100);
}

TEST(a_calibration_acts_at_its_own_time_and_puts_the_ecu_on_the_working_page)
{
    const struct calibration_change no_hold = {CAL_MIN_ON_TIME, 0};
    struct fixture *fixture = quiet_fixture("l29");

    fixture_send(fixture, "CoolantTemp", 110);
    fixture_send(fixture, "CoolantTemp", 90);
    calibration_pages_use(&fixture->node.pages, true);
    node_calibrate(&fixture->node, 150 * US_PER_MS, &no_hold, 1);
    assert_int_equal(fixture->last_frames[COMMAND].time_us, 150 * US_PER_MS);
    assert_output(fixture, "Relay1", 0);
}

TEST(a_time_in_the_past_counts_as_now)
{
    struct fixture *fixture = fixture_start("l29");
    struct frame hot = frame_from_text("6E0#0640");

    node_receive(&fixture->node, US_PER_S, &hot);
    assert_output(fixture, "Relay1", 1);
    assert_int_equal(fixture->last_frames[COMMAND].time_us, 5 * US_PER_S);
}

TEST(only_a_data_frame_with_the_very_identifier_is_an_input)
{
    struct fixture *fixture = quiet_fixture("l29");
    struct frame frame = frame_from_text("6E0#0640");

    fixture_receive(fixture, "000006E0#0640");
    fixture_receive(fixture, "2E0#0640");
    for (frame.type = FRAME_REMOTE; frame.type <= FRAME_ERROR; frame.type++) {
        node_receive(&fixture->node, 0, &frame);
    }
    assert_output(fixture, "Relay1", 0);
    fixture_receive(fixture, "6E0#064000000000000000000000");
    assert_output(fixture, "Relay1", 1);
}

struct calls {
    int changes;
    int samples;
    double last_value;
};

static void count_change(void *context, int64_t time_us, const struct status *status)
{
    (void)time_us;
    (void)status;
    ((struct calls *)context)->changes++;
}

static void count_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct calls *calls = context;

    assert_int_equal(time_us, 7);
    assert_int_equal(input, INPUT_COOLANT_TEMP);
    calls->samples++;
    calls->last_value = sample.value;
}

TEST(observers_hear_of_each_sample_and_of_each_change_once)
{
    struct frame frame = frame_from_text("6E0#0640");
    struct calls calls = {0};
    static struct node node;

    const struct node_setup *setup = &quiet_fixture("l29")->setup->node;

    node_start(&node, setup, storage_for(setup), NULL);
    node_add_observer(&node, (struct node_observer){&calls, .changed = count_change});
    node_add_observer(&node, (struct node_observer){&calls, .sampled = count_sample});
    node_advance(&node, 0);
    assert_int_equal(calls.changes, 1);
    node_receive(&node, 7, &frame);
    node_receive(&node, 7, &frame);
    assert_int_equal(calls.changes, 2);
    assert_int_equal(calls.samples, 2);
    assert_true(calls.last_value == 110);
    node_advance(&node, US_PER_S);
    assert_int_equal(calls.changes, 2);
    frame = frame_from_text("6E4#00");
    node.observer_count = 1;
    node_receive(&node, US_PER_S, &frame);
    assert_int_equal(calls.changes, 3);
}

TEST(a_restart_keeps_the_fault_memory_and_the_faults_of_the_launch_alone)
{
    const char *fault = "Fan fuse=blown";
    struct fixture *fixture = fixture_launch(&(struct setup_request){.faults = {&fault, 1}}, NULL);

    fixture_fault(fixture, "Fan fuse", "ok");
    fixture_wait_ms(fixture, 4000);
    assert_output(fixture, "Fan1Speed", 100);
    fixture->now_us += 1050 * US_PER_MS;
    node_restart(&fixture->node, fixture->now_us, fixture->setup->faults);
    assert_int_equal(fixture->last_frames[COMMAND].time_us, fixture->now_us);
    assert_output(fixture, "DtcCount", 3);
    assert_change_after_ms(fixture, 3000, "Relay1", 0, 1);
    assert_output(fixture, "Fan1Speed", 0);

    struct fault_memory memory = fixture->node.control.memory;

    assert_output(fixture_launch(&(struct setup_request){0}, &memory), "DtcCount", 3);
}

TEST(a_message_with_only_a_counter_goes_out_on_its_cycle)
{
    struct setup *setup =
        setup_from_texts("BO_ 256 Alive: 1 FanEcu\n SG_ AliveCounter : 0|2@1+ (1,0) [0|0] \"\" X\n",
                         "[CoolantTemp]\nfrom = 70\n");
    static struct tx_scheduler tx;
    struct frame frame;

    assert_null(table_find(&setup->node.table, SENT_BY_NODE, output_slot(OUTPUT_MIL)).signal);
    tx_reopen(&tx, &setup->node.table, SENT_BY_NODE);
    for (int64_t second = 0; second < 5; second++) {
        assert_false(tx_poll(&tx, second * US_PER_S - 1, &frame));
        assert_true(tx_poll(&tx, second * US_PER_S, &frame));
        assert_int_equal(frame.data[0], second % 4);
    }
}

TEST(an_output_shows_only_a_part_that_the_vehicle_has)
{
    const struct profile *profile = &quiet_fixture("l29")->setup->node.profile;

    assert_true(shows_part(profile, OUTPUT_RELAY1, SHOWS_RELAY));
    assert_false(shows_part(profile, OUTPUT_RELAY1, SHOWS_MOTOR));
    assert_false(shows_part(profile, OUTPUT_RELAY2, SHOWS_RELAY));
    assert_false(is_indicator(&output_infos[OUTPUT_FAILSAFE]));
    assert_false(is_indicator(&output_infos[OUTPUT_RELAY1]));
    assert_true(is_indicator(&(struct output_info){.role = SHOWS_FLAG, .label = "K"}));
}

static void assert_lists(struct id_list list, size_t count, const char *const *frames)
{
    struct id_filter filters[32];

    assert_int_equal(id_list_expand(&list, NULL), count);
    assert_int_equal(id_list_expand(&list, filters), count);
    for (size_t i = 0; i < count; i++) {
        assert_true(id_list_matches(
            &list, &(struct frame){.id = filters[i].id, .extended = filters[i].extended}));
    }
    for (; *frames != NULL; frames++) {
        struct frame frame = frame_from_text(*frames + 1);

        assert_int_equal(id_list_matches(&list, &frame), **frames == '+');
    }
}

TEST(the_node_names_the_identifiers_that_it_uses)
{
    struct node_setup *setup = &quiet_fixture("l29")->setup->node;

    assert_lists(node_received_ids(setup), 16,
                 (const char *[]){"+6E0#", "+6EA#", "+7DF#", "+7E0#", "+18DB33F1#", "+18DA10F1#",
                                  "-6C0#", "-000#", NULL});
    assert_lists(node_sent_ids(setup), 4,
                 (const char *[]){"+6C0#", "+6C1#", "+7E8#", "+18DAF110#", "-6E0#", NULL});
    setup->diag.enabled = false;
    setup->feeds[INPUT_COOLANT_TEMP].source = SOURCE_CONSTANT;
    assert_lists(node_received_ids(setup), 11, (const char *[]){"-6E0#", "+6E1#", "-7DF#", NULL});
    assert_lists(node_sent_ids(setup), 2, (const char *[]){"+6C1#", "-7E8#", NULL});
}

TEST(xcp_adds_one_identifier_each_way)
{
    const struct node_setup *setup =
        &fixture_launch(&(struct setup_request){.xcp = true}, NULL)->setup->node;

    assert_lists(node_received_ids(setup), 17, (const char *[]){"+7F0#", "-7F1#", NULL});
    assert_lists(node_sent_ids(setup), 5, (const char *[]){"+7F1#", "-7F0#", NULL});
}

TEST(a_list_of_identifiers_ends_with_its_table)
{
    struct message_table table = quiet_fixture("l29")->setup->node.table;

    table.message_count = 1;
    assert_int_equal(id_list_expand(&(struct id_list){.table = &table}, NULL), 1);
}

TEST(each_output_states_its_highest_value_and_what_it_is_about)
{
    int32_t highest_code = 0;

    for (size_t i = 0; i < builtin_dtc_count; i++) {
        highest_code = MAX(highest_code, builtin_dtcs[i].obd_code);
    }
    assert_int_equal(output_infos[OUTPUT_DTC_CODE].max, highest_code);
    assert_int_equal(output_infos[OUTPUT_DTC_COUNT].max, builtin_dtc_count);
    for (size_t i = 0; i < output_count; i++) {
        const struct output_info *info = &output_infos[i];

        assert_int_equal(info->max == 100, info->role == SHOWS_MOTOR || info->role == SHOWS_DUTY);
        assert_int_equal(shows_fault_memory(info),
                         i == OUTPUT_MIL || i == OUTPUT_DTC_COUNT || i == OUTPUT_DTC_CODE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_go_out_from_time_zero_with_a_counter_and_a_crc),
        cmocka_unit_test(the_cycles_are_100_ms_and_1_s_with_the_key_off_too),
        cmocka_unit_test(a_change_goes_out_at_once_but_only_one_in_10_ms),
        cmocka_unit_test(an_idle_node_wakes_only_for_its_own_frames),
        cmocka_unit_test(a_deadline_comes_before_a_frame_of_the_same_time),
        cmocka_unit_test(a_frame_that_changes_nothing_costs_no_step),
        cmocka_unit_test(an_output_of_zero_is_encoded_from_the_first_frame_on),
        cmocka_unit_test(a_fault_comes_at_its_own_time),
        cmocka_unit_test(a_calibration_acts_at_its_own_time_and_puts_the_ecu_on_the_working_page),
        cmocka_unit_test(a_time_in_the_past_counts_as_now),
        cmocka_unit_test(only_a_data_frame_with_the_very_identifier_is_an_input),
        cmocka_unit_test(observers_hear_of_each_sample_and_of_each_change_once),
        cmocka_unit_test(a_restart_keeps_the_fault_memory_and_the_faults_of_the_launch_alone),
        cmocka_unit_test(a_message_with_only_a_counter_goes_out_on_its_cycle),
        cmocka_unit_test(an_output_shows_only_a_part_that_the_vehicle_has),
        cmocka_unit_test(the_node_names_the_identifiers_that_it_uses),
        cmocka_unit_test(xcp_adds_one_identifier_each_way),
        cmocka_unit_test(a_list_of_identifiers_ends_with_its_table),
        cmocka_unit_test(each_output_states_its_highest_value_and_what_it_is_about),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
