#include "host/config/bindings_guess.h"

#include <string.h>

#include "host/config/bindings_signal.h"
#include "host/dbc/meaning.h"
#include "host/text/allocate.h"
#include "host/text/units.h"

#define TEMPERATURE "temp temperature tmp te t"
#define SPEED "speed spd v velocity"
#define AIR_CONDITIONING "ac acn aircon cond conditioning conditioner"

/* A name fits if it has a word of each list. */
static const struct clue {
    enum input input;
    int score;
    const char *first;
    const char *second; /* or NULL */
} clues[] = {
    {INPUT_COOLANT_TEMP, 30, "coolant clnt cool water", TEMPERATURE},
    {INPUT_COOLANT_TEMP, 25, "coolant ect clt", NULL},
    {INPUT_COOLANT_TEMP, 20, "eng engine motor", TEMPERATURE},
    {INPUT_AC_REQUEST, 30, AIR_CONDITIONING, "rq req request"},
    {INPUT_AC_REQUEST, 20, AIR_CONDITIONING, "on switch sw swi button active"},
    {INPUT_VEHICLE_SPEED, 30, "vehicle veh car road", SPEED},
    {INPUT_VEHICLE_SPEED, 30, "vs vss", NULL},
    {INPUT_VEHICLE_SPEED, 12, "speed", NULL},
    {INPUT_AC_PRESSURE, 30, AIR_CONDITIONING " refrigerant", "p pr pres press pressure"},
    {INPUT_IGNITION, 30, "ignition ign igk", NULL},
    {INPUT_IGNITION, 25, "power", "mode"},
    {INPUT_AC_CLUTCH, 30, AIR_CONDITIONING " compressor", "clutch rly relay"},
    {INPUT_BLOWER_ON, 30, "blower blwr", "on"},
    {INPUT_ENGINE_SPEED, 30, "eng engine", "rpm speed spd n"},
    {INPUT_ENGINE_SPEED, 20, "rpm n", NULL},
    {INPUT_INTAKE_AIR_TEMP, 30, "intake manifold", TEMPERATURE},
    {INPUT_INTAKE_AIR_TEMP, 25, "iat", NULL},
};

/* These make it another thing's value, or only something about the value. */
static const char unlikely_words[] =
    "oil batt battery inverter trans cabin target tgt trg set desired dsrd limit lim max min idle "
    "warn warning lamp diag valid validity qf checksum cs counter cnt cruise acc display dsply "
    "left right lat lateral rel relative error fault rec";
static const char likely_words[] = "eng engine actual actl status";

static int count_in(const struct words *words, const char *list)
{
    int count = 0;

    for (size_t i = 0; i < words->count; i++) {
        count += word_is_in(words->items[i], list);
    }
    return count;
}

static int score_name(const char *name, enum input input)
{
    struct words words = words_of(name);

    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        if (clues[i].input == input && count_in(&words, clues[i].first) > 0 &&
            (clues[i].second == NULL || count_in(&words, clues[i].second) > 0)) {
            return clues[i].score + 3 * count_in(&words, likely_words) -
                   30 * count_in(&words, unlikely_words) - (int)words.count;
        }
    }
    return 0;
}

static int score_signal(struct dbc_place place, enum input input)
{
    enum quantity quantity = input_infos[input].quantity;
    int score = score_name(place.signal->name, input);
    int bits = place.signal->layout.length_bits;
    struct problem ignored;
    struct unit unit;

    if (score <= 0 || !dbc_check_signal(place.message, place.signal, &ignored)) {
        return 0;
    }
    if (quantity == QUANTITY_STATE) {
        return bits <= 8 ? score : 0;
    }
    if (unit_is_empty(place.signal->unit)) {
        return bits >= 7 ? score : 0;
    }
    return parse_unit(place.signal->unit, quantity, &unit, &ignored) ? score + 10 : 0;
}

static void rank(struct guesses *guesses, struct dbc_place place, int score)
{
    size_t at = guesses->count;

    guesses->count += guesses->count < GUESSES_MAX;
    for (; at > 0 && guesses->scores[at - 1] < score; at--) {
        if (at < GUESSES_MAX) {
            guesses->places[at] = guesses->places[at - 1];
            guesses->scores[at] = guesses->scores[at - 1];
        }
    }
    if (at < GUESSES_MAX) {
        guesses->places[at] = place;
        guesses->scores[at] = score;
    }
}

struct guesses guess_signals(const struct dbc_set *dbcs, enum input input)
{
    struct guesses guesses = {0};

    for (size_t i = 0; i < dbcs->message_count; i++) {
        for (size_t j = 0; j < dbcs->messages[i]->signal_count; j++) {
            struct dbc_place place = {dbcs->messages[i], &dbcs->messages[i]->signals[j]};
            int score = score_signal(place, input);

            if (score > 0) {
                rank(&guesses, place, score);
            }
        }
    }
    return guesses;
}

static bool map_fits(const struct embedded *file, const struct dbc_set *dbcs)
{
    struct problem ignored;
    struct dbc_place place;
    struct map map;
    bool fits = map_parse(file->file_name, file->text, &map, &ignored);

    for (size_t input = 0; fits && input < INPUT_COUNT; input++) {
        const struct ini_entry *from = map.rules[input].given[MAP_FROM];

        fits = from == NULL || dbc_find_signal(dbcs, from->value, &place, &ignored);
    }
    map_free(&map);
    return fits;
}

const struct embedded *guess_map(const struct dbc_set *dbcs)
{
    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->folder, "maps") == 0 && map_fits(file, dbcs)) {
            return file;
        }
    }
    return NULL;
}
