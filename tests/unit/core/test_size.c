/* What a microcontroller would have to hold for one vehicle, in RAM and in flash. */
#include <string.h>

#include "support/fixture.h"

static size_t text_bytes(const char *text)
{
    return strlen(text) + 1;
}

static size_t profile_row_bytes(const struct profile *profile)
{
    const struct circuit *circuit = &profile->circuit;
    size_t bytes = profile->input_count * (sizeof *profile->inputs + sizeof *profile->input_dtcs) +
                   profile->switch_count * sizeof *profile->switches +
                   profile->sense_count * sizeof *profile->senses +
                   profile->rule_count * sizeof *profile->rules +
                   profile->curve_count * sizeof *profile->curves +
                   profile->after_run.start_count * sizeof *profile->after_run.starts +
                   profile->after_run.end_count * sizeof *profile->after_run.ends +
                   profile->calibration_count * sizeof *profile->calibration +
                   profile->key_count * sizeof *profile->key_limits;

    for (size_t i = 0; i < profile->dtc_count; i++) {
        bytes += text_bytes(profile->dtcs[i].meaning);
    }
    for (size_t i = 0; i < circuit->part_count; i++) {
        bytes += sizeof *circuit->parts + text_bytes(circuit->parts[i].name);
    }
    for (size_t i = 0; i < circuit->net_count; i++) {
        bytes += sizeof *circuit->net_names + text_bytes(circuit->net_names[i]);
    }
    return bytes;
}

static size_t range_bytes(struct raw_ranges ranges)
{
    return ranges.count * sizeof *ranges.ranges;
}

/* What rows share is counted once for each of them. */
static size_t signal_bytes(const struct com_signal *signal)
{
    size_t bytes = sizeof *signal + range_bytes(signal->no_reading) + range_bytes(signal->invalid) +
                   signal->translation_count * sizeof *signal->translations;

    for (size_t i = 0; i < signal->multiplexor_count; i++) {
        bytes += sizeof *signal->multiplexors + range_bytes(signal->multiplexors[i].accepted);
    }
    if (signal->validity != NULL) {
        bytes += sizeof *signal->validity + range_bytes(signal->validity->accepted);
    }
    return bytes;
}

static size_t table_row_bytes(const struct message_table *table)
{
    size_t bytes = sizeof no_protection;

    for (size_t i = 0; i < table->message_count; i++) {
        const struct com_message *message = &table->messages[i];

        bytes += sizeof *message + sizeof *table->keys + text_bytes(message->name);
        bytes += is_protected(message->protection) ? sizeof *message->protection : 0;
        for (size_t row = 0; row < message->signal_count; row++) {
            bytes += signal_bytes(&message->signals[row]);
        }
    }
    return bytes;
}

TEST(the_l29_node_takes_under_16_kb_of_ram_and_under_16_kb_of_constant_tables)
{
    const struct node_setup *setup = &fixture_start("l29")->setup->node;
    size_t storage_bytes = node_storage_bytes(setup);
    size_t profile_bytes = profile_row_bytes(&setup->profile);
    size_t table_bytes = table_row_bytes(&setup->table);
    size_t ram_bytes = sizeof(struct node) + storage_bytes;
    size_t constant_bytes = sizeof *setup + profile_bytes + table_bytes;

    print_message("RAM: %zu bytes (node %zu, its storage %zu)\n", ram_bytes, sizeof(struct node),
                  storage_bytes);
    print_message("constant: %zu bytes (setup %zu, profile's rows %zu, message table %zu)\n",
                  constant_bytes, sizeof *setup, profile_bytes, table_bytes);
    print_message("in all: %zu bytes, with %zu-bit pointers\n", ram_bytes + constant_bytes,
                  8 * sizeof(void *));
    assert_in_range(ram_bytes, 0, 16 * 1024 - 1);
    assert_in_range(constant_bytes, 0, 16 * 1024 - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_l29_node_takes_under_16_kb_of_ram_and_under_16_kb_of_constant_tables),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
