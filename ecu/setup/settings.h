/* The keys of --set: the profile's calibrations, input timeouts, the protocols' IDs, and the texts
 * that identify the ECU. */
#pragma once

#include "core/node/node.h"
#include "setup/profile/vehicle.h"

enum {
    SETTING_KEYS_MAX = CALIBRATION_KEYS_MAX + INPUTS_MAX + 3 * ADDRESSING_COUNT + 1 +
                       IDENTITY_COUNT + 2 /* of XCP */ + 2 /* of J1939 */,
};

struct setting {
    char key[48];
    char value[64];
    const char *provenance; /* of a calibration; else "" */

    /* What it sets: one of these, or none for a calibration, which the profile reader applies. */
    struct feed *feed;
    uint32_t *id;
    char *vin;
    char *identity;
    uint8_t *address;
    uint64_t *name;
    bool extended;
    bool is_xcp; /* its ID may have either width */
};

struct settings {
    struct setting items[SETTING_KEYS_MAX];
    size_t count;
};

/* Gives the node its defaults, then applies the KEY=VALUE texts. It leaves every key listed with
 * its value. */
bool settings_apply(struct settings *settings, const struct vehicle *vehicle,
                    struct node_setup *node, struct text_list assignments, struct problem *problem);
