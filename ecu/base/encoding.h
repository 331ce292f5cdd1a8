/* Turns text, in whichever encoding it was saved, into UTF-8. */
#pragma once

#include <stddef.h>

#include "base/problem.h"

enum {
    UTF8_BYTES_PER_BYTE_MAX = 3,
};

/* "UTF-16LE" or the like, if the text starts as such; else NULL. */
const char *wide_encoding_of(const char *bytes, size_t size);

/* From now on, text that is not Unicode is in this encoding, as iconv names it. */
bool choose_encoding(const char *name, struct problem *problem);

/* Converts from a wide encoding. With NULL, from UTF-8, else the chosen encoding, else the mix of
 * UTF-8 and Windows-1252 that several editors leave in a file. What is no character becomes "?".
 * Returns the end of what it wrote, and leaves in *size the bytes of a last character that is cut
 * short. */
char *convert_to_utf8(const char *wide, const char *bytes, size_t *size, char *out);

/* Reads UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends. The result has line feeds, no
 * byte-order mark, and plain spaces and minus signs for a word processor's. The caller
 * frees it. Returns NULL for what is not text. */
char *decode_text(const char *bytes, size_t size, struct problem *problem);
