/* Quoted text in a step. Word processors curl quotes as they are typed, so curly ones count too.
 * Inside quotes, a quote that is written twice stands for itself. */
#pragma once

#include <stddef.h>

/* In bytes; 0 if the text does not start with one. */
size_t quote_length(const char *text);

/* `inside` is what follows the opening quote. Returns its end if nothing closes it. */
const char *closing_quote(const char *inside);

/* The caller frees both. */
char *quote(const char *text);
char *unquote(const char *inside, size_t length);
