/* The checks of a verification: for a terminal, as JSON, and as JUnit XML. */
#pragma once

#include <stdio.h>

#include "scenario/junit.h"
#include "verify/verify.h"

size_t count_checks(const struct verification *verification, enum check_verdict verdict);

/* A line for each check, and the scenario of a difference that was shrunk. The caller frees it. */
char *checks_text(struct verification *verification);

/* "41 passed, 1 failed, 2 differ, 3 skipped; ...". The caller frees it. */
char *checks_summary(const struct verification *verification);

void print_checks_json(FILE *stream, struct verification *verification);
void junit_add_checks(struct junit *junit, struct verification *verification);

/* What was expected and measured, the scenario, and what the programs printed. The caller frees it.
 */
char *describe_failed_check(struct verification *verification, const struct check *check);
