/* What holds for every built-in profile and the project car, whatever happens.
 * tests/mutation/planted.py has a bug for each property, to show that it can fail. */
#include <math.h>
#include <string.h>

#include "base/embedded.h"
#include "core/wiring/network.h"
#include "support/history.h"

#define FRAME_DELAY_US (10 * US_PER_MS)

enum {
    SEEDS = 4,
    ACTIONS = 1500,
};

/* From the manuals, and not from the profiles. */
static const struct vehicle_facts {
    const char *profile;
    double on_degc;
    double full_fan_degc; /* NAN where the fan does not depend on coolant */
    int64_t delay_ms;
    int32_t full_percent; /* that heat asks for */
} vehicles[] = {
    {"diesel", NAN, NAN, 0, 0},        {"geo-no-ac", 90, 90, 0, 100},
    {"geo", 90, 90, 0, 100},           {"gm-3relay", 106, 113, 3000, 100},
    {"gm-pwm", 95, 113, 0, 90},        {"l29", 107, 108, 0, 100},
    {"l31-l35", NAN, NAN, 0, 0},       {"l65", 107, 108, 0, 100},
    {"lumina-apv", 106, 107, 0, 100},  {"truck-7.4l", 107, 108, 0, 100},
    {PROJECT_CAR, 88, 105, 5000, 100},
};

enum {
    VEHICLE_COUNT = sizeof vehicles / sizeof vehicles[0],
};

/* What a bystander on the bus knows. */
struct witness {
    const struct vehicle_facts *facts;
    int64_t key_on_since_us;
    int64_t ignition_changed_us;
    double ignition;
    int64_t hot_since_us;
    int64_t coolant_heard_us;
    int64_t coolant_bad_since_us;
    int64_t fan_on_since_us;
    int64_t min_on_us;
    size_t checks; /* so that no property holds for want of a case */
};

static void witness_sample(void *context, int64_t time_us, enum input input, struct sample sample)
{
    struct witness *witness = context;

    if (input == INPUT_IGNITION && sample.value != witness->ignition) {
        witness->ignition = sample.value;
        witness->ignition_changed_us = time_us;
        track_since(&witness->key_on_since_us, sample.value >= 2, time_us);
    }
    if (input == INPUT_COOLANT_TEMP) {
        bool valid = sample.value >= -39 && sample.value <= 149;

        /* After a silence, time spent invalid counts from nothing. */
        if (valid || time_us - witness->coolant_heard_us >= US_PER_S) {
            witness->coolant_bad_since_us = NEVER_US;
        }
        track_since(&witness->coolant_bad_since_us, !valid, time_us);
        witness->coolant_heard_us = time_us;
        if (valid) {
            track_since(&witness->hot_since_us, sample.value >= witness->facts->full_fan_degc,
                        time_us);
        }
    }
}

static void witness_change(void *context, int64_t time_us, const struct status *status)
{
    struct witness *witness = context;
    bool on = status->outputs[OUTPUT_FAN_LEVEL] != FAN_OFF;

    if (witness->min_on_us > 0 && !on && witness->fan_on_since_us != NEVER_US &&
        witness->ignition >= 2) {
        assert_true(time_us - witness->fan_on_since_us >= witness->min_on_us);
        witness->checks++;
    }
    track_since(&witness->fan_on_since_us, on, time_us);
}

typedef void check_function(struct fixture *fixture, struct witness *witness);

/* Returns the number of checks that applied. */
static size_t live_through(const struct vehicle_facts *facts, const char *setting,
                           int64_t min_on_us, check_function *check)
{
    size_t checks = 0;

    for (uint64_t run = 0; run < SEEDS; run++) {
        struct setup_request request = {.profile = facts->profile,
                                        .settings = {&setting, setting != NULL}};
        struct fixture *fixture = fixture_launch(&request, NULL);
        struct witness witness = {.facts = facts,
                                  .ignition = 2,
                                  .hot_since_us = NEVER_US,
                                  .coolant_bad_since_us = NEVER_US,
                                  .fan_on_since_us = NEVER_US,
                                  .min_on_us = min_on_us};
        uint64_t seed = run;

        node_add_observer(
            &fixture->node,
            (struct node_observer){&witness, .sampled = witness_sample, .changed = witness_change});
        for (int action = 0; action < ACTIONS; action++) {
            act_at_random(fixture, &seed);
            fixture_wait_us(fixture, random_pause_us(&seed));
            check(fixture, &witness);
        }
        checks += witness.checks;
    }
    return checks;
}

static void require_full_fan_from(const struct fixture *fixture, struct witness *witness,
                                  int32_t percent, int64_t due_us)
{
    if (witness->key_on_since_us == NEVER_US || fixture->now_us < due_us + FRAME_DELAY_US) {
        return;
    }
    witness->checks++;
    if (fixture->outputs[OUTPUT_FAN_LEVEL] != FAN_HIGH ||
        fixture->outputs[OUTPUT_FAN1_SPEED] < percent) {
        fail_msg("%s: no full fan at %lld us", witness->facts->profile, (long long)fixture->now_us);
    }
}

static void check_heat(struct fixture *fixture, struct witness *witness)
{
    require_full_fan_from(fixture, witness, witness->facts->full_percent,
                          later_us(witness->hot_since_us, witness->key_on_since_us) +
                              witness->facts->delay_ms * US_PER_MS);
}

static void check_forcing_codes(struct fixture *fixture, struct witness *witness)
{
    int64_t watching_us = witness->ignition_changed_us + 3 * US_PER_S;

    require_full_fan_from(fixture, witness, 100,
                          later_us(witness->coolant_heard_us + US_PER_S, watching_us));
    require_full_fan_from(fixture, witness, 100,
                          later_us(witness->coolant_bad_since_us, watching_us) + US_PER_S);
}

static void check_fuses(struct fixture *fixture, struct witness *witness)
{
    (void)witness;
    assert_int_equal(fixture->node.harness.circuit.blown, 0);
}

static void check_where_coolant_matters(check_function *check)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        if (!isnan(vehicles[i].full_fan_degc)) {
            assert_true(live_through(&vehicles[i], NULL, 0, check) > 50);
        }
    }
}

TEST(no_built_in_profile_is_left_out)
{
    size_t count = 0;

    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        count += strcmp(file->folder, "profiles") == 0;
    }
    assert_int_equal(count + 1, VEHICLE_COUNT); /* and the project car */
}

TEST(heat_always_gets_the_fan)
{
    check_where_coolant_matters(check_heat);
}

/* Until the next frame of the engine after the key's timeout. */
static void note_key_off(void *context, int64_t time_us, enum input input, struct sample sample)
{
    int64_t *excused_until_us = context;

    if (input == INPUT_IGNITION && sample.value <= IGNITION_START) {
        *excused_until_us = time_us + (sample.value < IGNITION_RUN ? 1100 * US_PER_MS : 0);
    }
}

/* Any history, then one in which all but the engine's heat and speed goes on changing. */
static size_t check_hot_engine(const struct vehicle_facts *facts, uint64_t seed)
{
    struct fixture *fixture =
        fixture_launch(&(struct setup_request){.profile = facts->profile}, NULL);
    int64_t excused_until_us = 0;
    size_t checks = 0;

    node_add_observer(&fixture->node,
                      (struct node_observer){&excused_until_us, .sampled = note_key_off});
    for (int action = 0; action < 100; action++) {
        act_at_random(fixture, &seed);
        fixture_wait_us(fixture, random_pause_us(&seed));
    }
    fixture_hold(fixture, "EngineSpeed", (double)random_between(&seed, 401, 6000));
    fixture_hold(fixture, "CoolantTemp", facts->on_degc + (double)random_between(&seed, 1, 40));
    int64_t due_us = fixture->now_us + 15 * US_PER_S;

    for (int action = 0; action < 150; action++) {
        act_at_random_sparing(fixture, &seed, 1U << INPUT_COOLANT_TEMP | 1U << INPUT_ENGINE_SPEED);
        if (random_between(&seed, 0, 9) == 0) {
            fixture->held[INPUT_IGNITION] = random_between(&seed, 0, 1) == 0 ? NAN : 255;
        }
        fixture_wait_us(fixture, random_pause_us(&seed));
        if (fixture->now_us >= later_us(due_us, excused_until_us + FRAME_DELAY_US)) {
            assert_int_not_equal(fixture->outputs[OUTPUT_FAN_LEVEL], FAN_OFF);
            checks++;
        }
    }
    return checks;
}

TEST(a_hot_engine_that_turns_gets_the_fan_unless_a_fresh_key_says_off)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        size_t checks = 0;

        for (uint64_t seed = 0; seed < 20 && !isnan(vehicles[i].on_degc); seed++) {
            checks += check_hot_engine(&vehicles[i], 100 * i + seed);
        }
        assert_true(checks > 1000 || isnan(vehicles[i].on_degc));
    }
}

TEST(a_forcing_code_always_gets_the_fan)
{
    check_where_coolant_matters(check_forcing_codes);
}

/* Also the states that relays pass through, or stick in. */
static void try_every_armature(const struct circuit *circuit)
{
    struct circuit_state circuit_state;
    g_autofree void *storage = g_malloc(circuit_storage_bytes(circuit));
    part_set coils = 0;
    uint8_t fuse;

    circuit_start(&circuit_state, circuit, storage);
    for (size_t i = 0; i < circuit->part_count; i++) {
        coils |= circuit->parts[i].kind == PART_COIL ? part_bit(i) : 0;
        circuit_state.faults[i] = circuit->parts[i].kind == PART_SWITCH ? FAULT_CLOSED : FAULT_NONE;
    }
    do {
        struct network network = network_build(&circuit_state);

        assert_false(network_find_path(&network, NET_BATTERY, NET_GROUND, 0, &fuse));
        circuit_state.energised = (circuit_state.energised - coils) & coils; /* the next subset */
    } while (circuit_state.energised != 0);
}

TEST(no_relay_state_shorts_the_battery)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        try_every_armature(&fixture_start(vehicles[i].profile)->setup->node.profile.circuit);
        live_through(&vehicles[i], NULL, 0, check_fuses);
    }
}

/* Any vehicle with a computer can be given one. A short one comes up more often. */
TEST(the_minimum_on_time_holds)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        if (fixture_start(vehicles[i].profile)->setup->node.profile.has_computer) {
            assert_true(live_through(&vehicles[i], "min_on_time=5 s", 5 * US_PER_S, check_fuses) >
                        20);
        }
    }
}

static void wander(const char *profile, struct threshold_switch band, double start, uint64_t *seed)
{
    struct fixture *fixture = fixture_start(profile);
    const char *input = fixture->setup->node.profile.inputs[band.input].name;
    int32_t before[OUTPUTS_MAX];

    /* So that each kind of switch has something to switch. */
    fixture_hold(fixture, "AcRequest", band.input != INPUT_COOLANT_TEMP);
    fixture_hold(fixture, input, start);
    fixture_wait_ms(fixture, 60000);
    memcpy(before, fixture->outputs, sizeof before);
    bool was_set = has_flag(fixture->node.control.status.flags, band.flag);
    /* A curve's duty does follow its input. */
    size_t steady_count = has_pwm(&fixture->setup->node.profile) ? 0 : OUTPUT_REASON_COOLANT;

    for (int step = 0; step < 200; step++) {
        fixture_hold(fixture, input,
                     (double)random_between(
                         seed, lround(fixture->node.pages.in_use[band.clears.threshold]) + 1,
                         lround(fixture->node.pages.in_use[band.sets.threshold]) - 1));
        fixture_wait_us(fixture, random_pause_us(seed));
        assert_int_equal(has_flag(fixture->node.control.status.flags, band.flag), was_set);
        assert_memory_equal(fixture->outputs, before, steady_count * sizeof before[0]);
    }
}

TEST(wandering_inside_a_band_switches_nothing)
{
    uint64_t seed = 1;

    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        struct problem problem;
        struct setup *setup =
            setup_load(&(struct setup_request){.profile = vehicles[i].profile}, &problem);
        const struct profile *profile = &setup->node.profile;

        for (size_t index = 0; index < profile->switch_count; index++) {
            struct threshold_switch band = profile->switches[index];
            double on = profile->calibration[band.sets.threshold];
            double off = profile->calibration[band.clears.threshold];

            if (off < on) {
                wander(vehicles[i].profile, band, on + 1, &seed);
                wander(vehicles[i].profile, band, off + 1, &seed);
            }
        }
        setup_free(setup);
    }
}

static void hash_frame(void *context, int64_t time_us, const struct frame *frame,
                       enum delivery delivery)
{
    uint64_t *hash = context;
    uint64_t data;

    (void)delivery;
    memcpy(&data, frame->data, sizeof data);
    *hash ^= (uint64_t)time_us << 11 ^ frame->id;
    *hash = random_bits(hash) ^ data;
}

static uint64_t hash_of_frames(const char *profile, int64_t longest_step_us)
{
    struct fixture *fixture = fixture_launch(&(struct setup_request){.profile = profile}, NULL);
    uint64_t seed = 7;
    uint64_t step_seed = 8;
    uint64_t hash = 0;

    node_add_observer(&fixture->node, (struct node_observer){&hash, .sent = hash_frame});
    for (int action = 0; action < ACTIONS; action++) {
        int64_t end_us = fixture->now_us + random_pause_us(&seed);

        act_at_random(fixture, &seed);
        if (longest_step_us < US_PER_S) {
            /* This changes nothing, but makes the node do work that it would have skipped. */
            node_set_unplugged(&fixture->node, fixture->now_us, 0, false);
        }
        /* Not fixture_wait, whose cyclic inputs would cut every step down to 100 ms. */
        while (fixture->now_us < end_us) {
            int64_t next_us = fixture->now_us + random_between(&step_seed, 1, longest_step_us);

            fixture->now_us = next_us < end_us ? next_us : end_us;
            node_advance(&fixture->node, fixture->now_us);
        }
    }
    return hash;
}

TEST(small_and_large_steps_give_the_same_frames)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        assert_int_equal(hash_of_frames(vehicles[i].profile, 20 * US_PER_MS),
                         hash_of_frames(vehicles[i].profile, 1000 * US_PER_S));
    }
}

TEST(encode_then_decode_is_the_identity)
{
    static const double factors[] = {1, 0.1, 0.01, 0.75, -0.3, 0.00390625, 250};
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        struct signal_layout layout = {
            .start_bit = (uint16_t)random_between(&seed, 0, 440),
            .length_bits = (uint8_t)random_between(&seed, 1, 40),
            .big_endian = round % 2 == 1,
            .type = round % 4 < 2 ? SIGNAL_UNSIGNED : SIGNAL_SIGNED,
            .factor = factors[round % 7],
            .offset = (double)random_between(&seed, -500, 500),
        };
        uint64_t bits = random_bits(&seed) >> (64 - layout.length_bits);
        double value = signal_raw_value(&layout, bits) * layout.factor + layout.offset;
        uint8_t data[FRAME_FD_BYTES];
        uint8_t before[FRAME_FD_BYTES];

        memset(data, round, sizeof data);
        memcpy(before, data, sizeof data);
        signal_encode(&layout, data, value);
        assert_true(signal_decode(&layout, data) == value);
        signal_write_bits(&layout, data, signal_read_bits(&layout, before));
        assert_memory_equal(data, before, sizeof data);
    }
}

static size_t terminals_on(const struct circuit *circuit, uint8_t net)
{
    size_t count = 0;

    for (size_t i = 0; i < circuit->part_count; i++) {
        count += circuit->parts[i].from == net || circuit->parts[i].to == net;
    }
    return count;
}

/* In series with one other part, or across one of the manual's switches and nothing else. */
static bool bypasses_no_wire(const struct circuit *circuit, const struct part *added)
{
    bool harmless = terminals_on(circuit, added->from) == 2 && added->to != NET_GROUND &&
                    terminals_on(circuit, added->to) == 2;

    for (const struct part *own = circuit->parts; own < circuit->parts + circuit->part_count;
         own++) {
        harmless |= own->kind == PART_SWITCH && !own->assumed && own->from == added->from &&
                    own->to == added->to;
    }
    return harmless;
}

TEST(an_added_switch_stands_in_for_a_switch_and_never_bypasses_a_wire)
{
    size_t added_count = 0;

    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        const struct circuit *circuit =
            &fixture_start(vehicles[i].profile)->setup->node.profile.circuit;

        for (const struct part *part = circuit->parts; part < circuit->parts + circuit->part_count;
             part++) {
            if (part->assumed && (part->kind == PART_SWITCH || part->kind == PART_DRIVER)) {
                added_count++;
                assert_true(bypasses_no_wire(circuit, part));
            }
        }
    }
    assert_int_equal(added_count, 5);
}

/* In one instant, so that all else is equal. */
static void check_hotter(struct fixture *fixture, struct witness *witness)
{
    const int32_t *duty = &fixture->node.control.status.outputs[OUTPUT_FAN_DUTY];
    double coolant_degc = fixture->held[INPUT_COOLANT_TEMP];

    if (!(coolant_degc >= -39 && coolant_degc < 149)) {
        return;
    }
    fixture_send(fixture, "CoolantTemp", coolant_degc);
    for (int step = 1; step <= 4; step++) {
        int32_t before = *duty;

        fixture_send(fixture, "CoolantTemp", fmin(coolant_degc + step * step / 2.0, 149));
        assert_true(*duty >= before);
        witness->checks += *duty > before;
    }
}

TEST(hotter_coolant_never_lowers_the_duty)
{
    for (size_t i = 0; i < VEHICLE_COUNT; i++) {
        if (has_pwm(&fixture_start(vehicles[i].profile)->setup->node.profile)) {
            assert_true(live_through(&vehicles[i], NULL, 0, check_hotter) > 50);
            assert_true(live_through(&vehicles[i], "ramp_rate=0 %/s", 0, check_hotter) > 50);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_built_in_profile_is_left_out),
        cmocka_unit_test(heat_always_gets_the_fan),
        cmocka_unit_test(a_hot_engine_that_turns_gets_the_fan_unless_a_fresh_key_says_off),
        cmocka_unit_test(a_forcing_code_always_gets_the_fan),
        cmocka_unit_test(no_relay_state_shorts_the_battery),
        cmocka_unit_test(the_minimum_on_time_holds),
        cmocka_unit_test(wandering_inside_a_band_switches_nothing),
        cmocka_unit_test(small_and_large_steps_give_the_same_frames),
        cmocka_unit_test(encode_then_decode_is_the_identity),
        cmocka_unit_test(an_added_switch_stands_in_for_a_switch_and_never_bypasses_a_wire),
        cmocka_unit_test(hotter_coolant_never_lowers_the_duty),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
