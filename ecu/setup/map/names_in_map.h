/* Spells the user's names so that a map reads them back as the same thing, whatever they hold. */
#pragma once

#include "formats/dbc/set.h"

/* Its long name, unless that is more than a plain name. */
const char *signal_in_map(const struct dbc_signal *signal);

/* The caller frees these. A message goes by its ID if no name of it will do. A place with no
 * message is a column, whose short name is what finds it. */
char *message_in_map(const struct dbc_set *dbcs, const struct dbc_message *message);
char *source_in_map(const struct dbc_set *dbcs, struct dbc_place place);

/* In quotes if it needs them. NULL if no line of a map can hold it. */
char *value_in_map(const char *text);
