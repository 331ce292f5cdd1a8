#include "setup/profile/wiring.h"

#include <glib.h>
#include <string.h>

#include "setup/profile/faults.h"

#define WINDING "winding"

static const struct {
    const char *word;
    enum part_kind kind;
} kinds[] = {
    {"fuse", PART_FUSE},          {"wire", PART_WIRE},     {"ground", PART_GROUND},
    {"switch", PART_SWITCH},      {"driver", PART_DRIVER}, {"coil", PART_COIL},
    {"contact", PART_CONTACT_NO}, {"motor", PART_MOTOR},   {"resistor", PART_RESISTOR},
    {WINDING, PART_MOTOR},
};

static void add_part(struct profile_reader *reader, const struct part *part)
{
    struct circuit *circuit = &reader->profile->circuit;
    GArray *parts = g_array_append_vals(reader->vehicle->parts, part, 1);

    reader->part_lines[circuit->part_count++] = reader->line;
    circuit->parts = &g_array_index(parts, struct part, 0);
}

static void add_net(struct profile_reader *reader, const char *name)
{
    struct vehicle *vehicle = reader->vehicle;

    g_ptr_array_add(vehicle->net_names, g_string_chunk_insert(vehicle->names, name));
    reader->profile->circuit.net_names = (const char *const *)vehicle->net_names->pdata;
    reader->profile->circuit.net_count++;
}

void wiring_start(struct profile_reader *reader)
{
    reader->vehicle->parts = g_array_new(false, false, sizeof(struct part));
    reader->vehicle->net_names = g_ptr_array_new();
    reader->vehicle->names = g_string_chunk_new(CIRCUIT_NAME_BYTES);
    add_part(reader, &(struct part){.name = "Coolant sensor", .kind = PART_SENSOR});
    add_net(reader, "ground");
    add_net(reader, "battery");
    memset(reader->profile->output_parts, NO_PART, sizeof reader->profile->output_parts);
    memset(reader->profile->drivers, NO_PART, sizeof reader->profile->drivers);
}

static bool read_kind(struct profile_reader *reader, const char *word, struct part *part)
{
    struct nearest nearest = nearest_to(word != NULL ? word : "");
    size_t i = 0;

    while (i < G_N_ELEMENTS(kinds) && !nearest_matches(&nearest, kinds[i].word)) {
        i++;
    }
    if (i == G_N_ELEMENTS(kinds)) {
        return fail(reader->problem, "no kind of part \"%s\"%s", nearest.typed,
                    nearest_hint(&nearest));
    }
    part->kind = kinds[i].kind;
    if (part->kind != PART_CONTACT_NO) {
        return true;
    }
    const char *suffix = strrchr(part->name, '.');

    if (suffix != NULL && strcasecmp(suffix, ".nc") == 0) {
        part->kind = PART_CONTACT_NC;
    } else if (suffix == NULL || strcasecmp(suffix, ".no") != 0) {
        return fail(reader->problem, "name a contact after its coil, with .no (normally open) or "
                                     ".nc (normally closed) at the end");
    }
    return true;
}

static bool read_net(struct profile_reader *reader, const char *name, uint8_t *net)
{
    const struct circuit *circuit = &reader->profile->circuit;

    if (name == NULL) {
        return fail(reader->problem, "a net is missing; a ground has one, and any other part two");
    }
    for (*net = 0; *net < circuit->net_count; ++*net) {
        if (names_match(name, circuit->net_names[*net])) {
            return true;
        }
    }
    if (circuit->net_count == CIRCUIT_NETS_MAX || strlen(name) >= CIRCUIT_NAME_BYTES) {
        return fail(reader->problem, "the limit is %d nets, with names of up to %d characters",
                    CIRCUIT_NETS_MAX, CIRCUIT_NAME_BYTES - 1);
    }
    add_net(reader, name);
    return true;
}

/* Where the profile notes the part that has this role, such as Relay1; NULL for no such role. */
static uint8_t *holder_of(struct profile *profile, enum part_kind kind, struct nearest *role)
{
    enum output_role shows = kind == PART_COIL ? SHOWS_RELAY : SHOWS_MOTOR;

    for (size_t i = 0; i < output_count && (kind == PART_COIL || kind == PART_MOTOR); i++) {
        if (output_infos[i].role == shows && nearest_matches(role, output_infos[i].label)) {
            return &profile->output_parts[i];
        }
    }
    for (size_t i = 0; i < DRIVER_COUNT && kind == PART_DRIVER; i++) {
        if (nearest_matches(role, driver_infos[i].role)) {
            return &profile->drivers[i];
        }
    }
    return NULL;
}

static bool read_role(struct profile_reader *reader, const char *word, struct part *part)
{
    struct nearest role = nearest_to(word != NULL ? word : "");
    uint8_t *holder = holder_of(reader->profile, part->kind, &role);

    if (holder == NULL && part->kind == PART_DRIVER && nearest_matches(&role, "Unmonitored")) {
        return true;
    }
    if (holder == NULL) {
        return fail(reader->problem, "a %s cannot be \"%s\"%s", part_kind_word(part->kind),
                    role.typed, nearest_hint(&role));
    }
    if (*holder != NO_PART) {
        return fail(reader->problem, "line %ld already has %s; choose another",
                    reader->part_lines[*holder], role.typed);
    }
    *holder = reader->profile->circuit.part_count;
    return true;
}

static bool read_ohms(struct profile_reader *reader, char *text, struct part *part)
{
    static const struct input_info range = {
        .name = "a resistance", .quantity = QUANTITY_OHMS, .valid_min = 0.01, .valid_max = 1e6};

    return read_number(reader, text, &range, &part->ohms_index);
}

/* What is left after the nets, the role and "assumed". */
static bool read_behaviour(struct profile_reader *reader, char *text, struct part *part)
{
    bool switched = part->kind == PART_SWITCH || part->kind == PART_DRIVER;
    char *condition = switched ? cut_at(text, "when") : NULL;

    text = trim(text);
    if (*text != '\0' && (part->kind == PART_MOTOR || part->kind == PART_RESISTOR)) {
        return read_ohms(reader, text, part);
    }
    part->pwm = part->kind == PART_DRIVER && names_match(text, "pwm");
    if (*text != '\0' && !part->pwm) {
        return fail(reader->problem,
                    "unexpected \"%s\"; after the nets may come %s%s\"as ROLE\" and \"assumed\"",
                    next_word(&text), part->kind == PART_DRIVER ? "\"pwm\", " : "",
                    switched ? "\"when FLAGS\", " : "");
    }
    if (switched && !part->pwm && condition == NULL) {
        return fail(reader->problem, "say when it conducts: add \"when FLAGS\" or \"when always\"");
    }
    if (condition != NULL && !read_condition(reader, condition, ~(flag_set)0, &part->when)) {
        return false;
    }
    part->when.all_of |= flag_if(part->pwm, FLAG_FAN_ON);
    return true;
}

/* All that follows the nets. */
static bool read_clauses(struct profile_reader *reader, char *rest, struct part *part)
{
    bool needs_role = part->kind == PART_MOTOR || part->kind == PART_DRIVER;
    g_autoptr(GString) behaviour = g_string_new(NULL);

    for (const char *word = next_word(&rest); word != NULL; word = next_word(&rest)) {
        if (names_match(word, "assumed")) {
            part->assumed = true;
        } else if (!names_match(word, "as")) {
            g_string_append_printf(behaviour, " %s", word);
        } else if (read_role(reader, next_word(&rest), part)) {
            needs_role = false;
        } else {
            return false;
        }
    }
    return read_behaviour(reader, behaviour->str, part) &&
           (!needs_role || fail(reader->problem, "say which one it is: add \"as %s\"",
                                part->kind == PART_MOTOR ? "Fan1" : "Driver1"));
}

/* All that follows its nets. */
static bool read_winding(struct profile_reader *reader, char *text, struct part *part)
{
    static const struct input_info range = {.name = "a winding's speed",
                                            .quantity = QUANTITY_PERCENT,
                                            .valid_min = 1,
                                            .valid_max = 100};
    char *after = cut_at(text, "assumed");

    part->assumed = after != NULL;
    if (strchr(part->name, '.') == NULL || cut_at(text, "as") != NULL ||
        (after != NULL && *trim(after) != '\0')) {
        return fail(reader->problem, "a winding has its motor's name and role; write it like "
                                     "\"Fan motor.low = winding fan.low ground 55 %%\"");
    }
    return read_number(reader, text, &range, &part->speed_index);
}

static bool check_ends(struct profile_reader *reader, const struct part *part)
{
    if (part->from == part->to) {
        return fail(reader->problem, "both ends of %s are on the same net; change one", part->name);
    }
    if (part->kind != PART_FUSE && (part->from == NET_BATTERY || part->to == NET_BATTERY)) {
        return fail(reader->problem, "%s is straight on the battery; put a fuse before it",
                    part->name);
    }
    if (part->kind == PART_DRIVER && part->from == NET_GROUND) {
        return fail(reader->problem, "a driver's first net is its control wire; swap the two");
    }
    return true;
}

bool wiring_read_part(struct profile_reader *reader, const char *name, char *text)
{
    const struct circuit *circuit = &reader->profile->circuit;
    struct part part = {.to = NET_GROUND};

    if (circuit->part_count == CIRCUIT_PARTS_MAX || strlen(name) >= CIRCUIT_NAME_BYTES) {
        return fail(reader->problem, "the limit is %d parts, with names of up to %d characters",
                    CIRCUIT_PARTS_MAX - 1, CIRCUIT_NAME_BYTES - 1);
    }
    for (size_t i = 0; i < circuit->part_count; i++) {
        if (names_match(name, circuit->parts[i].name)) {
            return fail(reader->problem, "there is already a part \"%s\"; rename one", name);
        }
    }
    part.name = g_string_chunk_insert(reader->vehicle->names, name);

    const char *kind = next_word(&text);

    if (!read_kind(reader, kind, &part) || !read_net(reader, next_word(&text), &part.from) ||
        (part.kind != PART_GROUND && !read_net(reader, next_word(&text), &part.to)) ||
        !(names_match(kind, WINDING) ? read_winding : read_clauses)(reader, text, &part) ||
        !check_ends(reader, &part)) {
        return false;
    }
    add_part(reader, &part);
    return true;
}

static bool tie_to_whole(struct profile_reader *reader, struct part *piece)
{
    const struct circuit *circuit = &reader->profile->circuit;
    enum part_kind kind = is_contact(piece) ? PART_COIL : PART_MOTOR;
    g_autofree char *name =
        g_strndup(piece->name, (size_t)(strrchr(piece->name, '.') - piece->name));
    struct nearest nearest = nearest_to(trim(name));

    for (piece->whole = 0; piece->whole < circuit->part_count; piece->whole++) {
        const struct part *whole = &circuit->parts[piece->whole];

        if (whole->kind == kind && !is_piece(whole) && nearest_matches(&nearest, whole->name)) {
            return true;
        }
    }
    return fail(reader->problem, "no %s \"%s\" for this %s%s", is_contact(piece) ? "coil" : "motor",
                nearest.typed, is_contact(piece) ? "contact" : WINDING, nearest_hint(&nearest));
}

static size_t terminals_on(const struct circuit *circuit, size_t net)
{
    size_t count = 0;

    for (size_t i = 0; i < circuit->part_count; i++) {
        count += circuit->parts[i].from == net || circuit->parts[i].to == net;
    }
    return count;
}

static bool check_joined(struct profile_reader *reader, const struct part *part, size_t net)
{
    const struct circuit *circuit = &reader->profile->circuit;

    if (net <= NET_BATTERY || terminals_on(circuit, net) > 1) {
        return true;
    }
    struct nearest nearest = nearest_to(circuit->net_names[net]);

    for (size_t other = 0; other < circuit->net_count; other++) {
        if (other != part->from && other != part->to) {
            nearest_offer(&nearest, circuit->net_names[other]);
        }
    }
    return fail(reader->problem, "%s leads nowhere: no other part is on the net \"%s\"%s",
                part->name, nearest.typed, nearest_hint(&nearest));
}

bool wiring_finish(struct profile_reader *reader)
{
    const struct circuit *circuit = &reader->profile->circuit;

    /* From the end: where a misspelt net orphans the right one too, the later one is the slip. */
    for (size_t i = circuit->part_count; i-- > 0;) {
        struct part *part = &g_array_index(reader->vehicle->parts, struct part, i);

        reader->line = reader->part_lines[i];
        if ((is_piece(part) && !tie_to_whole(reader, part)) ||
            !check_joined(reader, part, part->from) || !check_joined(reader, part, part->to)) {
            return false;
        }
    }
    return true;
}
