/* Finds the expectations that cannot fail, and so test nothing. */
#pragma once

#include "scenario/reader.h"

/* Why it holds whatever happens; NULL if it can fail. A DUT may have what its profile lacks. The
 * caller frees it. */
char *why_vacuous(const struct step_reader *reader, const struct expectation *expectation);
