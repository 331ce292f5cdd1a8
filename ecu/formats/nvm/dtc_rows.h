/* A profile's DTCs by their two-byte OBD-II form, which is how files and scan tools know them. */
#pragma once

#include "core/control/profile.h"

/* DTCS_MAX if the profile has none with this code. */
enum dtc dtc_with_code(const struct profile *profile, unsigned obd_code);

/* There must be room for it, and the meaning must outlive the profile. */
enum dtc add_dtc_row(struct profile *profile, uint16_t obd_code, const char *meaning);

/* "P0526". P0000 stands for no code, and is refused. */
bool parse_dtc_name(const char *name, uint16_t *obd_code);
