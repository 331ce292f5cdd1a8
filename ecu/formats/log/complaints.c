#include "formats/log/complaints.h"

#include <stdio.h>

#include "base/problem.h"
#include "formats/log/scan.h"

enum {
    QUOTED_BYTES = 72,
};

void complaints_add(struct complaints *complaints, long line, const char *flaw, const char *text)
{
    long index = complaints->count++;

    if (index >= COMPLAINTS_SHOWN) {
        return;
    }
    const char *start = skip_blanks(text);
    size_t length = strcspn(start, "\r");

    complaints->first[index].line = line;
    snprintf(complaints->first[index].text, sizeof complaints->first[index].text,
             length > 0 ? "%s: \"%.*s%s\"" : "%s", flaw,
             (int)(length < QUOTED_BYTES ? length : QUOTED_BYTES), start,
             length > QUOTED_BYTES ? "..." : "");
}

void complaints_tell_new(struct complaints *complaints, const char *file_name)
{
    for (long i = complaints->told; i < complaints->count && i < COMPLAINTS_SHOWN; i++) {
        tell_user("%s:%ld: line skipped: %s", file_name, complaints->first[i].line,
                  complaints->first[i].text);
    }
    complaints->told = complaints->count;
}

void complaints_tell_total(const struct complaints *complaints, const char *file_name)
{
    if (complaints->count > COMPLAINTS_SHOWN) {
        tell_user("%s: %ld lines were skipped in all; only the first %d are shown", file_name,
                  complaints->count, COMPLAINTS_SHOWN);
    }
}
