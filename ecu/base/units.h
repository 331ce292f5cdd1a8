/* Numbers and units as people write them, converted to the node's own. */
#pragma once

#include <string.h>

#include "base/problem.h"
#include "core/control/input.h"

#define DURATION_MAX_S (1000.0 * 3600)

/* The node's value is the other unit's times `factor`, plus `offset`. */
struct unit {
    enum quantity quantity;
    double factor;
    double offset;
};

static inline double in_seconds(int64_t time_us)
{
    return (double)time_us / US_PER_S;
}

/* The node's own unit: "degC", "km/h"... A state has "". */
const char *unit_symbol(enum quantity quantity);

/* Any common spelling of a unit. QUANTITY_COUNT accepts a unit of any quantity. */
bool parse_unit(const char *text, enum quantity quantity, struct unit *unit,
                struct problem *problem);

/* What follows the number at the start of a text. */
static inline const char *unit_in(const char *text)
{
    return text + strspn(text, "+-0123456789., \t");
}

/* One finite number, decimal or 0x hexadecimal. A decimal comma is fine, unless it could also
 * separate thousands ("1,323"). */
bool parse_number(const char *text, double *number, struct problem *problem);

/* A number with an optional unit ("225 psi", "90°C"). With no unit it is in the node's own. If
 * *quantity is QUANTITY_COUNT, a unit is needed, and sets it. */
bool parse_quantity(const char *text, enum quantity *quantity, double *value,
                    struct problem *problem);

/* "50 s", "100ms", "7 min"; seconds with no unit. From 0 to 1000 hours. */
bool parse_duration(const char *text, int64_t *duration_us, struct problem *problem);

/* A duration above 0, or "none" for NEVER_US. */
bool parse_timeout(const char *text, int64_t *timeout_us, struct problem *problem);
