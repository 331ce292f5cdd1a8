/* Keeps users' text as text, wherever it is written. Bytes that are not UTF-8 become "?". */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* Replaces control characters, except line feeds and tabs, in place. */
void defuse_for_terminal(char *text);
void print_for_terminal(FILE *stream, const char *text);
void printf_for_terminal(FILE *stream, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For HTML, SVG and XML, between tags or in a quoted attribute. */
void print_for_markup(FILE *stream, const char *text);
void print_attribute(FILE *stream, const char *name, const char *value);

/* One CSV cell, quoted if it needs to be. A "'" goes before what a spreadsheet would take for a
 * formula, so print numbers yourself. */
void print_for_spreadsheet(FILE *stream, const char *text);

/* Unlike json_string, it takes any bytes. */
json_t *json_text(const char *text);

/* JSON has no NaN or infinity. */
json_t *json_real_or_null(double number);

/* Prints the value on one line, and releases it. */
void print_json_line(FILE *stream, json_t *value);
