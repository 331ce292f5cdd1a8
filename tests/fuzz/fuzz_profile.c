/* Reads a profile and, if it is accepted, drives it through heat, faults and a key cycle. */
#include <stdlib.h>

#include "core/control/control.h"
#include "core/node/harness.h"
#include "fuzz.h"
#include "setup/profile/faults.h"
#include "setup/profile/parse.h"

static void drive(const struct profile *profile, size_t variation)
{
    static struct control control;
    static struct harness harness;
    struct calibration_pages pages = {.profile = profile, .in_use = (double *)profile->calibration};
    struct control_setup setup = {
        .profile = profile, .pages = &pages, .connector = harness_connector(&harness)};
    g_autofree void *storage = g_malloc(circuit_storage_bytes(&profile->circuit));
    struct fault_memory memory;
    struct problem problem;

    fault_memory_init(&memory);
    for (size_t input = 0; input < INPUTS_MAX; input++) {
        setup.bound[input] = true;
        setup.timeouts_us[input] = US_PER_S;
    }
    harness_start(&harness, profile, storage);
    control_start(&control, &setup, &memory, 0);
    for (size_t step = 0; step < 12; step++) {
        struct instant instant = instant_at((int64_t)step * US_PER_S);
        const struct part *part =
            &profile->circuit.parts[(variation + step * 5) % profile->circuit.part_count];
        struct text_list words = fault_words(part->kind);
        struct sample sample = {.quality = SAMPLE_VALID,
                                .value = step < 4 ? 130 : (double)(step % 3)};
        struct fault fault;

        control_take_sample(&control, step < 8 ? (enum input)step : INPUT_IGNITION, &sample,
                            instant.now_us);
        if (parse_fault(profile, part->name, words.items[step % words.count], &fault, &problem)) {
            harness_set_fault(&harness, &fault);
        }
        control_step(&control, &instant);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct vehicle vehicle;
    static struct profile profile;
    struct problem problem;
    char *text = fuzz_text(data, size);

    if (text != NULL &&
        vehicle_parse("fuzz.ini", text, (struct text_list){0}, &vehicle, &profile, &problem)) {
        drive(&profile, size);
    }
    vehicle_free(&vehicle);
    free(text);
    return 0;
}
