/* Knows files that people bring and that we cannot read. Each function returns what the file is
 * and how to convert it, or NULL. */
#pragma once

#include <stddef.h>

/* For a file that is none of those: what would have been read. */
extern const char formats_read[];

const char *foreign_by_first_bytes(const char *bytes, size_t size);

/* Keeps `so_far`, which the earlier lines gave, unless this line is a surer sign. */
const char *foreign_by_line(const char *line, const char *so_far);
