/* A setup from a DBC file and a map that a test gives as text. */
#pragma once

#include "setup/setup.h"

/* The setup lasts until the next call. */
struct setup *setup_from_texts(const char *dbc_text, const char *map_text);
struct setup *setup_from_request(const struct setup_request *request);
