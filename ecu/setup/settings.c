#include "setup/settings.h"

#include <ctype.h>
#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/assignment.h"
#include "base/units.h"
#include "core/diag/obd_ids.h"
#include "core/node/identifiers.h"
#include "setup/map/j1939_addresses.h"

/* Function 3A, a fan drive, with the identity number 1. */
#define USUAL_J1939_NAME UINT64_C(0x00003A0000000001)

static const struct {
    const char *key;
    const char *text;
} identities[IDENTITY_COUNT] = {
    [IDENTITY_PART_NUMBER] = {"diag.part_number", "FANECU-1"},
    [IDENTITY_SOFTWARE_NUMBER] = {"diag.software_number", "fanecu"},
    [IDENTITY_SOFTWARE_VERSION] = {"diag.software_version", FANECU_VERSION},
    [IDENTITY_SERIAL_NUMBER] = {"diag.serial_number", "00000001"},
    [IDENTITY_SUPPLIER_VERSION] = {"diag.supplier_version", FANECU_VERSION},
    [IDENTITY_SYSTEM_NAME] = {"diag.system_name", "FanControl"},
};

static struct setting *add(struct settings *settings, const char *stem, const char *ending)
{
    struct setting *setting = &settings->items[settings->count++];

    *setting = (struct setting){.provenance = ""};
    g_snprintf(setting->key, sizeof setting->key, "%s%s", stem, ending);
    return setting;
}

static void add_id(struct settings *settings, const char *key, uint32_t *id, bool extended)
{
    struct setting *setting = add(settings, key, extended ? "_29" : "");

    setting->id = id;
    setting->extended = extended;
    g_snprintf(setting->value, sizeof setting->value, "%0*X", extended ? 8 : 3, *id);
}

static void add_xcp_id(struct settings *settings, const char *key, uint32_t *id)
{
    struct setting *setting = add(settings, key, "");

    setting->id = id;
    setting->extended = xcp_id_filter(*id).extended;
    setting->is_xcp = true;
    g_snprintf(setting->value, sizeof setting->value, "%0*X", setting->extended ? 8 : 3, *id);
}

static void list(struct settings *settings, const struct vehicle *vehicle, struct node_setup *node)
{
    struct setting *setting;

    settings->count = 0;
    for (size_t i = 0; i < vehicle->calibrations.key_count; i++) {
        const struct calibration *calibration = &vehicle->calibrations.items[i];

        setting = add(settings, calibration->key, "");
        setting->provenance = provenance_word(calibration->provenance);
        g_strlcpy(setting->value, calibration->written, sizeof setting->value);
    }
    for (size_t i = 0; i < node->profile.input_count; i++) {
        setting = add(settings, node->profile.inputs[i].name, ".timeout");
        setting->feed = &node->feeds[i];
        g_snprintf(setting->value, sizeof setting->value,
                   setting->feed->timeout_us == NEVER_US ? "none" : "%g s",
                   in_seconds(setting->feed->timeout_us));
    }
    for (size_t i = 0; i < ADDRESSING_COUNT; i++) {
        struct diag_ids *ids = &node->diag.ids[i];

        add_id(settings, "diag.functional_id", &ids->functional, i == ADDRESSING_29_BIT);
        add_id(settings, "diag.request_id", &ids->request, i == ADDRESSING_29_BIT);
        add_id(settings, "diag.reply_id", &ids->reply, i == ADDRESSING_29_BIT);
    }
    setting = add(settings, "vin", "");
    setting->vin = node->diag.vin;
    g_strlcpy(setting->value, setting->vin, sizeof setting->value);
    for (size_t i = 0; i < IDENTITY_COUNT; i++) {
        setting = add(settings, identities[i].key, "");
        setting->identity = node->diag.identities[i];
        g_strlcpy(setting->value, setting->identity, sizeof setting->value);
    }
    add_xcp_id(settings, "xcp.request_id", &node->xcp.request_id);
    add_xcp_id(settings, "xcp.reply_id", &node->xcp.reply_id);
    setting = add(settings, "j1939.address", "");
    setting->address = &node->j1939.address;
    g_snprintf(setting->value, sizeof setting->value, "%02X", *setting->address);
    setting = add(settings, "j1939.name", "");
    setting->name = &node->j1939.name;
    g_snprintf(setting->value, sizeof setting->value, "%016" PRIX64, *setting->name);
}

static void set_defaults(struct diag_setup *diag, const char *name)
{
    diag->ids[ADDRESSING_11_BIT] = (struct diag_ids){0x7DF, 0x7E0, OBD_ENGINE_ID};
    diag->ids[ADDRESSING_29_BIT] = (struct diag_ids){0x18DB33F1, 0x18DA10F1, OBD_ENGINE_ID_29};
    /* Made up, with a right check digit, which some scan tools insist on. */
    g_strlcpy(diag->vin, "1G0FANEC4W0000001", sizeof diag->vin);
    for (size_t i = 0; i < CALIBRATION_ID_LENGTH && name[i] != '\0'; i++) {
        diag->calibration_id[i] = isprint((unsigned char)name[i]) ? name[i] : '?';
    }
    for (size_t i = 0; i < IDENTITY_COUNT; i++) {
        g_strlcpy(diag->identities[i], identities[i].text, sizeof diag->identities[i]);
    }
}

static bool set_timeout(struct feed *feed, const char *text, struct problem *problem)
{
    if (feed->source != SOURCE_SIGNAL && !names_match(text, "none")) {
        return fail(problem, "no signal feeds this input, so it has no timeout; bind it first");
    }
    return parse_timeout(text, &feed->timeout_us, problem);
}

static bool set_id(uint32_t *id, bool extended, const char *text, struct problem *problem)
{
    uint32_t highest = extended ? FRAME_EXTENDED_ID_MAX : FRAME_STANDARD_ID_MAX;
    char *end;
    unsigned long number = strtoul(text, &end, 16);

    if (!isxdigit((unsigned char)text[0]) || *end != '\0' || number > highest) {
        return fail(problem, "give an ID in hexadecimal, up to %X", highest);
    }
    *id = (uint32_t)number;
    return true;
}

static bool parse_hex(const char *text, uint64_t highest, guint64 *number)
{
    text += g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    return g_ascii_string_to_unsigned(text, 16, 0, highest, number, NULL);
}

static bool set_address(uint8_t *address, const char *text, struct problem *problem)
{
    guint64 number;

    if (!parse_hex(text, J1939_NULL_ADDRESS - 1, &number)) {
        return fail(problem, "give an address in hexadecimal, from 00 to FD");
    }
    *address = (uint8_t)number;
    return true;
}

static bool set_name(uint64_t *name, const char *text, struct problem *problem)
{
    guint64 number;

    if (!parse_hex(text, UINT64_MAX, &number)) {
        return fail(problem, "give a NAME as one number of up to 16 hexadecimal digits, the "
                             "highest first, like 00003A0000000001");
    }
    *name = number;
    return true;
}

static bool set_vin(char *vin, const char *text, struct problem *problem)
{
    size_t length = 0;

    while (length < VIN_LENGTH && isalnum((unsigned char)text[length])) {
        vin[length] = (char)toupper((unsigned char)text[length]);
        length++;
    }
    return (length == VIN_LENGTH && text[length] == '\0') ||
           fail(problem, "a VIN is %d letters and digits", VIN_LENGTH);
}

static bool set_identity(char *identity, const char *text, struct problem *problem)
{
    size_t length = 0;

    while (g_ascii_isprint(text[length])) {
        length++;
    }
    if (length == 0 || length > IDENTITY_LENGTH_MAX || text[length] != '\0') {
        return fail(problem, "give 1 to %d printable ASCII characters", IDENTITY_LENGTH_MAX);
    }
    g_strlcpy(identity, text, IDENTITY_LENGTH_MAX + 1);
    return true;
}

static bool apply(const struct settings *settings, const struct assignment *assignment,
                  struct problem *problem)
{
    struct nearest nearest = nearest_to(assignment->key);
    const char *value = assignment->value;

    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = &settings->items[i];

        if (nearest_matches(&nearest, setting->key)) {
            return (setting->feed == NULL || set_timeout(setting->feed, value, problem)) &&
                   (setting->id == NULL ||
                    set_id(setting->id, setting->extended || setting->is_xcp, value, problem)) &&
                   (setting->identity == NULL || set_identity(setting->identity, value, problem)) &&
                   (setting->address == NULL || set_address(setting->address, value, problem)) &&
                   (setting->name == NULL || set_name(setting->name, value, problem)) &&
                   (setting->vin == NULL || set_vin(setting->vin, value, problem));
        }
    }
    return fail(problem, "no key \"%s\"%s (\"fanecu check\" lists them)", assignment->key,
                nearest_hint(&nearest));
}

static bool check_ids(const struct settings *settings, const struct node_setup *node,
                      struct problem *problem)
{
    struct id_list received = node_received_ids(node);
    struct id_list sent = node_sent_ids(node);

    for (size_t i = 0; i < settings->count; i++) {
        const struct setting *setting = &settings->items[i];
        struct frame frame = {.id = setting->id != NULL ? *setting->id : 0,
                              .extended = setting->extended};

        if (setting->id != NULL && (setting->is_xcp ? node->xcp.enabled : node->diag.enabled) &&
            id_list_uses(&received, &frame) + id_list_uses(&sent, &frame) > 1) {
            return fail(
                problem, "the node has two uses for the ID %X; move one with --set %s=ID, or %s",
                frame.id, setting->key, setting->is_xcp ? "leave out --xcp" : "add --no-diag");
        }
    }
    return true;
}

bool settings_apply(struct settings *settings, const struct vehicle *vehicle,
                    struct node_setup *node, struct text_list assignments, struct problem *problem)
{
    set_defaults(&node->diag, vehicle->name);
    node->xcp.request_id = 0x7F0;
    node->xcp.reply_id = 0x7F1;
    node->xcp.name = vehicle->name;
    node->j1939.address = usual_j1939_address(node);
    node->j1939.name = USUAL_J1939_NAME;
    list(settings, vehicle, node);
    for (size_t i = 0; i < assignments.count; i++) {
        struct assignment assignment;

        if (!parse_assignment(assignments.items[i], "--set KEY=VALUE", &assignment, problem)) {
            return false;
        }
        if (!apply(settings, &assignment, problem)) {
            return fail(problem, "--set %s: %s", assignments.items[i], problem->text);
        }
    }
    list(settings, vehicle, node);
    return settle_j1939_addresses(node, problem) && check_ids(settings, node, problem);
}
