/* Reads a map, then applies each of its sections to a signal of the built-in DBC file. */
#include <stdlib.h>

#include "fuzz.h"
#include "setup/map/input_signal.h"
#include "setup/map/own_dbc.h"
#include "setup/map/table_builder.h"
#include "setup/profile/rows.h"

static struct node_setup node;

static void apply_rule(const struct map *map, enum input input, const struct dbc_set *set)
{
    const struct ini_entry *from = map->rules[input].given[MAP_FROM];
    struct signal_source source = {input, &builtin_inputs[input], {0},
                                   set,   &map->rules[input],     map->name};
    struct frame frame = {.length = FRAME_CLASSIC_BYTES, .data = {1, 2, 3, 4}};
    struct problem problem;
    struct sample sample;

    if (from == NULL || !dbc_find_signal(set, from->value, &source.place, &problem)) {
        find_own_input(set, source.info->name, &source.place, &problem);
    }
    if (bind_signal(&source, &node, &problem)) {
        com_signal_read(input_row(&node.table, input).signal, &frame, &sample);
    }
    table_free(&node.table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct dbc_set set;
    char *text = fuzz_text(data, size);
    struct map map = {0};
    struct problem problem;

    if (set.file_count == 0 && !load_own_dbc(&set, &problem)) {
        abort();
    }
    node.profile = (struct profile){0};
    rows_start(&node.profile);
    if (text != NULL && map_parse("fuzz.ini", text, &node.profile, &map, &problem)) {
        for (enum input input = 0; input < builtin_input_count; input++) {
            apply_rule(&map, input, &set);
        }
    }
    map_free(&map);
    free(text);
    return 0;
}
