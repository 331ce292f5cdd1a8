/* A setup from a DBC file and a map that a test gives as text. */
#pragma once

#include "setup/setup.h"

/* The setup lasts until the next call. */
struct setup *setup_from_texts(const char *dbc_text, const char *map_text);
struct setup *setup_from_request(const struct setup_request *request);

/* A DBC line for a signal of one byte. */
#define BYTE(name, start_bit, unit)                                                                \
    " SG_ " name " : " #start_bit "|8@1+ (1,0) [0|0] \"" unit "\" X\n"
