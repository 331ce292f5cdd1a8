/* Reads a diagnostic request, where it goes, and the reply that it expects. */
#pragma once

#include "scenario/lexer.h"
#include "scenario/scenario.h"

/* What it has allocated is the caller's to free, after a problem too. */
bool read_query(const struct diag_setup *diag, struct lexer *lexer, struct query *query);
