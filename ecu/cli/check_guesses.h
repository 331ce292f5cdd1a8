/* What "check" prints for DBC files that are not yet bound: the likely signals for each input that
 * nothing feeds, and the options that would bind the best of them. */
#pragma once

#include "setup/setup.h"

void print_guesses(const struct setup *setup, const struct binding_request *request, bool as_json);
