#include "setup/map/guess.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "formats/dbc/meaning.h"
#include "setup/map/signal_row.h"

#define TEMPERATURE "temp tmp te t"
#define REQUEST "rq req request"
#define PRESSURE "p pr pres press pressure"
#define CLUTCH "clutch rly relay"
#define AC "ac acn aircon"
#define OTHER_FANS                                                                                 \
    "ac blower hvac eatc clm front frnt rear rr button indicator bars dcdc dcac trn tcu seat ub"
#define CONDITIONING "cond conditioning conditioner"

enum {
    CLUE_LISTS_MAX = 3,
    UNIT_ONLY_SCORE = 1,
    WHEEL_SCORE = 3,
    CLEAR_NAME_SCORE = 20,
};

/* A name fits if it has a word of each list. The first clue that fits counts. */
static const struct clue {
    enum input input;
    int score;
    const char *lists[CLUE_LISTS_MAX];
} clues[] = {
    {INPUT_COOLANT_TEMP, 30, {"coolant coolnt clnt clt cool water wtr", TEMPERATURE}},
    {INPUT_COOLANT_TEMP, 25, {"coolant ect clt thw gathw tco tmot"}},
    {INPUT_COOLANT_TEMP, 20, {"eng engine motor", TEMPERATURE}},
    {INPUT_AC_REQUEST, 30, {AC, REQUEST}},
    {INPUT_AC_REQUEST, 30, {"air", CONDITIONING, REQUEST}},
    {INPUT_AC_REQUEST, 20, {AC, "on switch sw swi button active"}},
    {INPUT_VEHICLE_SPEED, 30, {"vehicle veh car road fzg", "speed spd v velocity"}},
    {INPUT_VEHICLE_SPEED, 30, {"vs vss vfzg"}},
    {INPUT_VEHICLE_SPEED, -10, {"eng engine motor"}},
    {INPUT_VEHICLE_SPEED, 12, {"speed spd kmh"}},
    {INPUT_AC_PRESSURE, 30, {AC " refrigerant", PRESSURE}},
    {INPUT_AC_PRESSURE, 30, {"air", CONDITIONING, PRESSURE}},
    {INPUT_IGNITION, -10, {"key", "in"}},
    {INPUT_IGNITION, 30, {"ignition ign igk"}},
    {INPUT_IGNITION, 25, {"power", "mode"}},
    {INPUT_AC_CLUTCH, 30, {AC " compressor", CLUTCH}},
    {INPUT_AC_CLUTCH, 30, {"air", CONDITIONING, CLUTCH}},
    {INPUT_BLOWER_ON, 30, {"blower blwr", "on"}},
    {INPUT_ENGINE_SPEED, 30, {"eng engine", "rpm speed spd n"}},
    {INPUT_ENGINE_SPEED, 20, {"rpm n ne nmot"}},
    {INPUT_INTAKE_AIR_TEMP, 30, {"intake manifold", TEMPERATURE}},
    {INPUT_INTAKE_AIR_TEMP, 25, {"air", "in", TEMPERATURE}},
    {INPUT_INTAKE_AIR_TEMP, 25, {"iat"}},
    {INPUT_INTAKE_AIR_TEMP, 25, {"air", "int", TEMPERATURE}},
    {SOUGHT_FAN, -10, {OTHER_FANS}},
    {SOUGHT_FAN, 30, {"fan", "cool cooling coolant rad radiator eng engine"}},
    {SOUGHT_FAN, 20, {"fan"}},
};

/* German joins its words, and so do some makers. A word that holds one of these stems also counts
 * as the word beside it. */
static const char *const stems[][2] = {
    {"ansaug", "intake"},  {"aussen", "outside"},     {"coolant", "coolant"},
    {"drehz", "rpm"},      {"druck", "pressure"},     {"fahrzeug", "vehicle"},
    {"geschw", "speed"},   {"getriebe", "trans"},     {"kaeltem", "ac"},
    {"klima", "ac"},       {"kuehler", "rad"},        {"kuehlm", "coolant"},
    {"kuehlw", "coolant"}, {"k\u00FChlm", "coolant"}, {"kuhlm", "coolant"},
    {"lenk", "steering"},  {"luefter", "fan"},        {"l\u00FCfter", "fan"},
    {"luft", "air"},       {"airtemp", "air"},        {"motor", "motor"},
    {"oel", "oil"},        {"\u00D6l", "oil"},        {"\u00F6l", "oil"},
    {"oil", "oil"},        {"soll", "target"},        {"speed", "speed"},
    {"steer", "steering"}, {"temp", "temp"},          {"vehicle", "vehicle"},
    {"wasser", "water"},   {"zuendung", "ignition"},
};

/* Whatever else its name says, such a signal is not the coolant, the speed or the fan. */
static const char vetoes[] = "oil eoi air steering sas lws";

/* These make it another thing's value, or only something about the value. */
static const char unlikely_words[] =
    "oil htr heater sld timing advance angle batt battery inverter trans cabin exh exhaust precond "
    "rec target tgt trg set desired dsrd "
    "limit lim max min mx mn idle idl warn warning lamp diag valid validity qf checksum cs counter "
    "cnt cruise acc display dsply left right lat lateral rel relative error fault "
    "crc chk chksum steering pump wiper elec liftgate type decimal";
/* These tell of another thing only where the name has no clue. */
static const char other_things[] =
    "air ambient amb outside out outdoor ext interior inside fuel tire tyre seat brake evap cell "
    "module ecu pcb charger gear atf cat hvac room driver passenger aussen oel intake iat wheel "
    "whl mtr inv dcac range trk track "
    "rad fl fr rl rr lead object obj sign";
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

static struct words words_with_stems(const char *name)
{
    struct words words = words_of(name);

    for (size_t i = 0, count = words.count; i < count; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(stems) && words.count < WORDS_MAX; j++) {
            if (strstr(words.items[i], stems[j][0]) && strcmp(words.items[i], stems[j][1]) != 0) {
                g_strlcpy(words.items[words.count++], stems[j][1], WORD_BYTES);
            }
        }
    }
    return words;
}

/* A score of 0 is for a name that says nothing either way. */
static int score_name(const struct words *words, enum input input)
{
    int against = words_count_in(words, unlikely_words) +
                  (input != SOUGHT_FAN ? words_count_in(words, "fan") : 0);

    for (size_t i = 0; i < G_N_ELEMENTS(clues); i++) {
        if (clues[i].input == input && clue_fits(&clues[i], words)) {
            int score = clues[i].score + 3 * words_count_in(words, likely_words) - 30 * against -
                        (int)words->count;

            return score > 0 ? score : -1;
        }
    }
    return -(against + words_count_in(words, other_things));
}

/* A vague name, such as "Speed", takes its meaning from its message. */
static bool is_vetoed(struct dbc_place place, const struct words *words, int score)
{
    struct words around = words_with_stems(
        place.message != NULL && score >= 0 && score < CLEAR_NAME_SCORE ? place.message->name : "");

    return words_count_in(words, vetoes) + words_count_in(&around, vetoes) > 0;
}

/* It stands in for a vehicle speed that is missing, or that rests while the wheels turn. */
static bool is_wheel_speed(const struct words *words)
{
    return words_count_in(words, "wheel whl") > 0 && words_count_in(words, "speed spd") > 0 &&
           words_count_in(words, unlikely_words) == words_count_in(words, "left right");
}

static struct guess guess_by_name(struct dbc_place place, enum input input)
{
    struct words words = words_with_stems(place.signal->name);
    struct guess guess = {place, .score = score_name(&words, input)};

    if ((input == INPUT_COOLANT_TEMP || input == INPUT_VEHICLE_SPEED || input == SOUGHT_FAN) &&
        is_vetoed(place, &words, guess.score)) {
        guess.score = -1;
    } else if (input == INPUT_VEHICLE_SPEED && guess.score < 0 && is_wheel_speed(&words)) {
        guess.score = WHEEL_SCORE;
    }
    return guess;
}

/* A column has no length that could speak against it. */
static bool can_carry(struct dbc_place place, int least_bits, int most_bits)
{
    int bits = place.signal->layout.length_bits;
    struct problem ignored;

    return place.message == NULL || (bits >= least_bits && bits <= most_bits &&
                                     dbc_check_signal(place.message, place.signal, &ignored));
}

struct guess guess_at(struct dbc_place place, enum input input)
{
    struct guess guess = guess_by_name(place, input);

    if (input == SOUGHT_FAN) {
        return guess.score > 0 && can_carry(place, 1, 32) ? guess : (struct guess){0};
    }
    const struct input_info *info = &builtin_inputs[input];
    struct problem ignored;
    struct unit unit;

    /* Such a guess is often wrong, so it is made only for what the node cannot do without. */
    guess.by_unit_only = guess.score == 0 && info->role == INPUT_IS_MAIN;
    if ((guess.score <= 0 && !guess.by_unit_only) ||
        !(info->quantity == QUANTITY_STATE ? can_carry(place, 1, 8) : can_carry(place, 7, 64))) {
        return (struct guess){0};
    }
    if (info->quantity == QUANTITY_STATE || unit_is_empty(place.signal->unit)) {
        return guess;
    }
    if (!parse_unit(place.signal->unit, QUANTITY_COUNT, &unit, &ignored)) {
        guess.score -= 15;
        guess.needs_unit = true;
    } else if (unit.quantity != info->quantity) {
        guess.score = 0;
    } else {
        struct words words = words_of(place.signal->name);

        guess.score += guess.by_unit_only ? UNIT_ONLY_SCORE : 10;
        if (guess.by_unit_only && input == INPUT_VEHICLE_SPEED && words_count_in(&words, "v") > 0) {
            return (struct guess){place, .score = 2 * UNIT_ONLY_SCORE};
        }
    }
    return guess;
}

static int compare_guesses(const void *a, const void *b)
{
    return ((const struct guess *)b)->score - ((const struct guess *)a)->score;
}

void keep_best_guesses(GArray *guesses, size_t count)
{
    g_array_sort(guesses, compare_guesses);
    g_array_set_size(guesses, MIN(guesses->len, (guint)count));
}

GArray *guess_signals(const struct dbc_set *dbcs, enum input input)
{
    GArray *guesses = g_array_new(false, false, sizeof(struct guess));

    for (size_t i = 0; can_be_guessed(input) && i < dbcs->message_count; i++) {
        const struct dbc_message *message = dbcs->messages[i];

        for (size_t j = 0; j < message->signal_count; j++) {
            struct guess guess = guess_at((struct dbc_place){message, &message->signals[j]}, input);

            if (guess.score > 0) {
                g_array_append_val(guesses, guess);
            }
        }
    }
    keep_best_guesses(guesses, GUESSES_MAX);
    return guesses;
}

double guess_state(const struct dbc_signal *signal, uint64_t raw, enum input input)
{
    /* The first that fits counts, as in "not requested" and "ignition on, accessory off". */
    static const struct {
        const char *words;
        double key;
        double flag;
    } states[] = {
        {"start crank cranking", IGNITION_START, NAN},
        {"no not", NAN, 0},
        {"run running on ein", IGNITION_RUN, 1},
        {"acc accessory accessories", IGNITION_ACCESSORY, NAN},
        {"off lock locked aus", IGNITION_OFF, 0},
        {"false inactive disengaged disabled", IGNITION_OFF, 0},
        {"yes true active engaged enabled request requested", IGNITION_RUN, 1},
    };
    const char *description = dbc_describe(signal, raw);
    struct words words = words_of(description != NULL ? description : "");
    double number = signal_raw_value(&signal->layout, raw);
    bool is_key = input == INPUT_IGNITION;

    for (size_t i = 0; i < G_N_ELEMENTS(states); i++) {
        if (words_count_in(&words, states[i].words) > 0) {
            return is_key ? states[i].key : states[i].flag;
        }
    }
    if (signal->layout.length_bits == 1) {
        return is_key ? number * IGNITION_RUN : number;
    }
    return description == NULL && number <= (is_key ? IGNITION_START : 1) ? number : NAN;
}

static bool map_fits(const struct embedded *file, const struct profile *profile,
                     const struct dbc_set *dbcs)
{
    struct problem ignored;
    struct dbc_place place;
    struct map map;
    bool fits = map_parse(file->file_name, file->text, profile, &map, &ignored) &&
                map.outputs.rules.length == 0;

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
