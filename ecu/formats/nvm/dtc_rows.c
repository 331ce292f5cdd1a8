#include "formats/nvm/dtc_rows.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

static const char systems[] = "PCBU";

enum {
    NUMBER_BITS = 14,
    NUMBER_MAX = (1 << NUMBER_BITS) - 1,
};

enum dtc dtc_with_code(const struct profile *profile, unsigned obd_code)
{
    for (enum dtc dtc = 0; dtc < profile->dtc_count; dtc++) {
        if (profile->dtcs[dtc].obd_code == obd_code) {
            return dtc;
        }
    }
    return DTCS_MAX;
}

enum dtc add_dtc_row(struct profile *profile, uint16_t obd_code, const char *meaning)
{
    struct dtc_info *dtc = &profile->dtcs[profile->dtc_count];

    dtc->obd_code = obd_code;
    g_snprintf(dtc->name, sizeof dtc->name, "%c%04X", systems[obd_code >> NUMBER_BITS],
               (unsigned)obd_code & NUMBER_MAX);
    dtc->meaning = meaning;
    /* The range that makers may use has room for the code's last three digits. */
    dtc->j1939 =
        (struct spn_fmi){SPN_FIRST_PROPRIETARY | (obd_code & 0xFFFU), FMI_CONDITION_EXISTS};
    return profile->dtc_count++;
}

bool parse_dtc_name(const char *name, uint16_t *obd_code)
{
    if (!g_regex_match_simple("^[PCBU][0-3][0-9A-F]{3}$", name, G_REGEX_CASELESS | G_REGEX_RAW,
                              0)) {
        return false;
    }
    long system = strchr(systems, g_ascii_toupper(name[0])) - systems;

    *obd_code = (uint16_t)(system << NUMBER_BITS | strtol(name + 1, NULL, 16));
    return *obd_code != 0;
}
