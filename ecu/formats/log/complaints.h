/* Tells the user of the lines of a log that could not be read: the first few each, then a count.
 * Nothing is said until a frame has been read, so that a file of the wrong kind gets one error. */
#pragma once

enum {
    COMPLAINTS_SHOWN = 10,
};

/* Starts as all zeroes. */
struct complaints {
    struct {
        long line;
        char text[320]; /* the flaw, and the start of the line */
    } first[COMPLAINTS_SHOWN];
    long count;
    long told;
};

void complaints_add(struct complaints *complaints, long line, const char *flaw, const char *text);
void complaints_tell_new(struct complaints *complaints, const char *file_name);
void complaints_tell_total(const struct complaints *complaints, const char *file_name);
