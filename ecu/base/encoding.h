/* Turns text, in whichever encoding it was saved, into UTF-8. */
#pragma once

#include <stddef.h>

#include "base/problem.h"

/* The length of the well-formed character at the start of `text`, or 0. */
size_t utf8_character_length(const char *text, size_t available);

/* "UTF-16LE" or the like, for iconv, if the text starts as such; else NULL. */
const char *wide_encoding_of(const char *bytes, size_t size);

/* Reads UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends. The result has line feeds, no
 * byte-order mark, and plain spaces and minus signs for a word processor's. The caller
 * frees it. Returns NULL for what is not text. */
char *decode_text(const char *bytes, size_t size, struct problem *problem);
