/* What the bench reads for an expectation, right now. The caller frees each description. */
#pragma once

#include "bench/bench.h"

/* A message is absent once it has been missing for so many of its cycles. */
enum {
    ABSENT_CYCLES = 3,
};

bool expectation_is_met(const struct bench *bench, const struct expectation *expectation);

/* In the scenario's own words: "FanLevel = 0", "voltage at relay.A = 12.6 V". */
char *describe_reading(const struct bench *bench, const struct expectation *expectation);

bool reply_matches(const struct tester *tester, const struct byte_pattern *expected);
char *describe_reply(const struct tester *tester);
