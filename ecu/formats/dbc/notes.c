#include "formats/dbc/notes.h"

const char *keep_text(struct dbc *dbc, struct span text)
{
    return text.length > 0 ? g_string_chunk_insert_len(dbc->texts, text.start, (gssize)text.length)
                           : "";
}

void note_flaw(struct dbc *dbc, struct dbc_flaw *flaw, long line, const char *format, ...)
{
    va_list arguments;

    if (flaw->text != NULL) {
        return;
    }
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    *flaw = (struct dbc_flaw){g_string_chunk_insert_const(dbc->texts, text), line};
}

void note_skipped(struct dbc *dbc, long line, const char *text)
{
    note_flaw(dbc, &dbc->first_skipped, line, "%s", text);
    dbc->skipped_count++;
}

bool split_id(uint64_t number, uint32_t *id)
{
    *id = number > UINT32_MAX ? UINT32_MAX : (uint32_t)number & INT32_MAX;
    return number > FRAME_STANDARD_ID_MAX; /* with bit 31 or, in many files, without */
}
