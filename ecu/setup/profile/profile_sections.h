/* Reads the entries of a profile, section by section. */
#pragma once

#include "base/ini.h"
#include "setup/profile/profile_reader.h"

/* The overrides apply between the calibrations and all that uses them. */
bool read_sections(struct profile_reader *reader, const struct ini_file *file,
                   struct text_list overrides);

/* The first entry of a section, or NULL. */
const struct ini_entry *first_entry(const struct ini_file *file, const char *section);
