/* Reads a map, then applies each of its sections to a signal of the built-in DBC file. */
#include <stdlib.h>

#include "fuzz.h"
#include "setup/map/input_signal.h"
#include "setup/map/own_dbc.h"

static void apply_rule(const struct map *map, enum input input, const struct dbc_set *set)
{
    const struct ini_entry *from = map->rules[input].given[MAP_FROM];
    struct signal_source source = {input, {0}, set, &map->rules[input], map->name};
    struct frame frame = {.length = FRAME_CLASSIC_BYTES, .data = {1, 2, 3, 4}};
    struct input_binding binding;
    struct problem problem;
    struct sample sample;

    if (from == NULL || !dbc_find_signal(set, from->value, &source.place, &problem)) {
        find_own_input(set, input, &source.place, &problem);
    }
    if (bind_signal(&source, &binding, &problem)) {
        input_binding_read(&binding, &frame, &sample);
    }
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
    if (text != NULL && map_parse("fuzz.ini", text, &map, &problem)) {
        for (enum input input = 0; input < INPUT_COUNT; input++) {
            apply_rule(&map, input, &set);
        }
    }
    map_free(&map);
    free(text);
    return 0;
}
