#include "setup/map/guess.h"

#include <glib.h>
#include <string.h>

#include "base/units.h"
#include "formats/dbc/meaning.h"
#include "setup/map/input_signal.h"

#define TEMPERATURE "temp temperature tmp te t"
#define REQUEST "rq req request"
#define PRESSURE "p pr pres press pressure"
#define CLUTCH "clutch rly relay"
#define AC "ac acn aircon"
#define CONDITIONING "cond conditioning conditioner"

enum {
    CLUE_LISTS_MAX = 3,
};

/* A name fits if it has a word of each list. The first clue that fits counts. */
static const struct clue {
    enum input input;
    int score;
    const char *lists[CLUE_LISTS_MAX];
} clues[] = {
    {INPUT_COOLANT_TEMP, 30, {"coolant clnt cool water", TEMPERATURE}},
    {INPUT_COOLANT_TEMP, 25, {"coolant ect clt"}},
    {INPUT_COOLANT_TEMP, -10, {"air"}},
    {INPUT_COOLANT_TEMP, 20, {"eng engine motor", TEMPERATURE}},
    {INPUT_AC_REQUEST, 30, {AC, REQUEST}},
    {INPUT_AC_REQUEST, 30, {"air", CONDITIONING, REQUEST}},
    {INPUT_AC_REQUEST, 20, {AC, "on switch sw swi button active"}},
    {INPUT_VEHICLE_SPEED, 30, {"vehicle veh car road", "speed spd v velocity"}},
    {INPUT_VEHICLE_SPEED, 30, {"vs vss"}},
    {INPUT_VEHICLE_SPEED, -10, {"eng engine motor"}},
    {INPUT_VEHICLE_SPEED, 12, {"speed"}},
    {INPUT_AC_PRESSURE, 30, {AC " refrigerant", PRESSURE}},
    {INPUT_AC_PRESSURE, 30, {"air", CONDITIONING, PRESSURE}},
    {INPUT_IGNITION, 30, {"ignition ign igk"}},
    {INPUT_IGNITION, 25, {"power", "mode"}},
    {INPUT_AC_CLUTCH, 30, {AC " compressor", CLUTCH}},
    {INPUT_AC_CLUTCH, 30, {"air", CONDITIONING, CLUTCH}},
    {INPUT_BLOWER_ON, 30, {"blower blwr", "on"}},
    {INPUT_ENGINE_SPEED, 30, {"eng engine", "rpm speed spd n"}},
    {INPUT_ENGINE_SPEED, 20, {"rpm n"}},
    {INPUT_INTAKE_AIR_TEMP, 30, {"intake manifold", TEMPERATURE}},
    {INPUT_INTAKE_AIR_TEMP, 25, {"air", "in", TEMPERATURE}},
    {INPUT_INTAKE_AIR_TEMP, 25, {"iat"}},
};

/* These make it another thing's value, or only something about the value. */
static const char unlikely_words[] =
    "oil batt battery inverter trans cabin exh exhaust precond rec target tgt trg set desired dsrd "
    "limit lim max min mx mn idle idl warn warning lamp diag valid validity qf checksum cs counter "
    "cnt cruise acc display dsply left right lat lateral rel relative error fault";
static const char likely_words[] = "eng engine actual actl status";

static bool clue_fits(const struct clue *clue, const struct words *words)
{
    for (size_t i = 0; i < CLUE_LISTS_MAX && clue->lists[i] != NULL; i++) {
        if (words_count_in(words, clue->lists[i]) == 0) {
            return false;
        }
    }
    return true;
}

static int score_name(const char *name, enum input input)
{
    struct words words = words_of(name);

    for (size_t i = 0; i < G_N_ELEMENTS(clues); i++) {
        if (clues[i].input == input && clue_fits(&clues[i], &words)) {
            return clues[i].score + 3 * words_count_in(&words, likely_words) -
                   30 * words_count_in(&words, unlikely_words) - (int)words.count;
        }
    }
    return 0;
}

/* A score of 0 or less rules it out. */
static struct guess score_signal(struct dbc_place place, enum input input)
{
    enum quantity quantity = builtin_inputs[input].quantity;
    struct guess guess = {place, score_name(place.signal->name, input), false};
    int bits = place.signal->layout.length_bits;
    struct problem ignored;
    struct unit unit;

    if (guess.score <= 0 || !dbc_check_signal(place.message, place.signal, &ignored) ||
        (quantity == QUANTITY_STATE ? bits > 8 : bits < 7)) {
        return (struct guess){0};
    }
    if (quantity == QUANTITY_STATE || unit_is_empty(place.signal->unit)) {
        return guess;
    }
    if (parse_unit(place.signal->unit, QUANTITY_COUNT, &unit, &ignored)) {
        guess.score = unit.quantity == quantity ? guess.score + 10 : 0;
    } else {
        guess.score -= 15;
        guess.needs_unit = true;
    }
    return guess;
}

static void rank(struct guesses *guesses, struct guess guess)
{
    for (size_t i = 0; i < guesses->count; i++) {
        if (guess.score > guesses->items[i].score) {
            struct guess displaced = guesses->items[i];

            guesses->items[i] = guess;
            guess = displaced;
        }
    }
    if (guess.score > 0 && guesses->count < GUESSES_MAX) {
        guesses->items[guesses->count++] = guess;
    }
}

struct guesses guess_signals(const struct dbc_set *dbcs, enum input input)
{
    struct guesses guesses = {0};

    for (size_t i = 0; i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        for (size_t j = 0; j < message->signal_count; j++) {
            rank(&guesses, score_signal((struct dbc_place){message, &message->signals[j]}, input));
        }
    }
    return guesses;
}

static bool map_fits(const struct embedded *file, const struct profile *profile,
                     const struct dbc_set *dbcs)
{
    struct problem ignored;
    struct dbc_place place;
    struct map map;
    bool fits = map_parse(file->file_name, file->text, profile, &map, &ignored);

    for (size_t input = 0; fits && input < INPUTS_MAX; input++) {
        const struct ini_entry *from = map.rules[input].given[MAP_FROM];

        fits = from == NULL || dbc_find_signal(dbcs, from->value, &place, &ignored);
    }
    map_free(&map);
    return fits;
}

const struct embedded *guess_map(const struct profile *profile, const struct dbc_set *dbcs)
{
    for (const struct embedded *file = embedded_files; file->folder != NULL; file++) {
        if (strcmp(file->folder, "maps") == 0 && map_fits(file, profile, dbcs)) {
            return file;
        }
    }
    return NULL;
}
