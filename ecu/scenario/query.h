/* Reads a diagnostic request, where it goes, and the reply that it expects. */
#pragma once

#include "bench/step.h"
#include "scenario/lexer.h"

bool read_query(const struct diag_setup *diag, struct lexer *lexer, struct query *query);
