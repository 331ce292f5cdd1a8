#include "support/history.h"

/* SplitMix64. */
uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += UINT64_C(0x9E3779B97F4A7C15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

int64_t random_between(uint64_t *seed, int64_t lowest, int64_t highest)
{
    return lowest + (int64_t)(random_bits(seed) % (uint64_t)(highest - lowest + 1));
}

int64_t random_pause_us(uint64_t *seed)
{
    return random_between(seed, 1, US_PER_S * 4 >> random_between(seed, 0, 8));
}

static void use_scan_tool(struct fixture *fixture, uint64_t *seed)
{
    static const char *const requests[] = {
        "7E0#052F02000300", "7E0#052F02000300", "7E0#052F02000300", "7E0#052F02000301",
        "7E0#052F02000302", "7E0#042F020000",   "7E0#0414FFFFFF",   "7DF#0104",
    };

    fixture_receive(fixture, "7E0#021003");
    fixture_receive(fixture, requests[random_bits(seed) % (sizeof requests / sizeof requests[0])]);
    fixture->diag_frame_count = 0;
}

/* From a tenth of its range below it to as much above. */
static void change_own_input(struct fixture *fixture, uint64_t *seed, size_t own_count)
{
    size_t input = builtin_input_count + (size_t)(random_bits(seed) % own_count);
    const struct input_info *info = &fixture->setup->node.profile.inputs[input];
    int64_t percent = random_between(seed, -10, 110);

    fixture->held[input] =
        info->valid_min + (info->valid_max - info->valid_min) * (double)percent / 100;
    fixture_send(fixture, info->name, fixture->held[input]);
    if (percent % 8 == 0) {
        fixture_stop(fixture, info->name);
    }
}

void act_at_random(struct fixture *fixture, uint64_t *seed)
{
    act_at_random_sparing(fixture, seed, 0);
}

void act_at_random_sparing(struct fixture *fixture, uint64_t *seed, unsigned spared)
{
    /* Repeats make a row likelier. Some ranges reach past what is valid. */
    static const struct {
        enum input input;
        int lowest;
        int highest;
    } changes[] = {
        {INPUT_COOLANT_TEMP, 75, 120},   {INPUT_COOLANT_TEMP, 75, 120},
        {INPUT_COOLANT_TEMP, 60, 100},   {INPUT_COOLANT_TEMP, 120, 180},
        {INPUT_COOLANT_TEMP, -50, -30},  {INPUT_AC_REQUEST, 0, 2},
        {INPUT_VEHICLE_SPEED, 0, 100},   {INPUT_VEHICLE_SPEED, 0, 400},
        {INPUT_AC_PRESSURE, 500, 2000},  {INPUT_AC_PRESSURE, 0, 5000},
        {INPUT_IGNITION, 0, 3},          {INPUT_IGNITION, 2, 2},
        {INPUT_IGNITION, 2, 2},          {INPUT_ALDL_GROUNDED, 0, 1},
        {INPUT_ALDL_GROUNDED, 0, 0},     {INPUT_AC_CLUTCH, 0, 1},
        {INPUT_BLOWER_ON, 0, 1},         {INPUT_ENGINE_SPEED, 0, 3000},
        {INPUT_INTAKE_AIR_TEMP, 20, 80},
    };
    size_t row = (size_t)(random_bits(seed) % (sizeof changes / sizeof changes[0]));
    enum input input = changes[row].input;
    double value = (double)random_between(seed, changes[row].lowest, changes[row].highest);
    int64_t kind = random_between(seed, 0, 9);

    size_t own_count = fixture->setup->node.profile.input_count - builtin_input_count;

    if (kind > 7 && own_count > 0) {
        change_own_input(fixture, seed, own_count);
    } else if (kind < 2 || (spared >> input & 1) != 0) {
        use_scan_tool(fixture, seed);
    } else if (kind < 3) {
        fixture_stop(fixture, builtin_inputs[input].name);
    } else {
        fixture->held[input] = value;
        fixture_send(fixture, builtin_inputs[input].name, value);
    }
}
