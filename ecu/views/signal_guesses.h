/* What "check" prints for DBC files that are not yet bound. */
#pragma once

#include <jansson.h>

#include "setup/setup.h"

/* The likely signals for each input that nothing feeds, and the options that bind the best. */
void print_guesses(const struct setup *setup, const struct binding_request *request, bool as_json);

/* "MESSAGE.SIGNAL", which the caller frees. */
char *guess_source(struct dbc_place place);
json_t *guess_json(const char *input_name, struct dbc_place place);
