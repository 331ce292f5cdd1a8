#include "formats/dbc/meaning.h"

#include <glib.h>
#include <string.h>

static const char negations[] = "no not non without n nicht kein keine";
static const char bad_words[] =
    "error errors err fault faults faulty faulted fail failed failure failures invalid sna na "
    "unavailable unavail unknown undefined implausible uninitialized uninitialised defect "
    "defective malfunction notavailable notavail nodata fehler ungueltig ungültig defekt";
static const char bad_when_negated[] =
    "available avail a valid data signal value reading plausible initialized initialised defined "
    "verfuegbar verfügbar gueltig gültig wert";
static const char bad_in_measurement[] = "init initial initializing initialising circuit shorted";
static const char fillers[] = "signal sensor switch value data indicator present exists detected "
                              "state status system is or treat as temporarily temporary permanent";

static bool is_letter(char byte)
{
    return g_ascii_isalpha(byte) || (guchar)byte >= 0x80;
}

static bool starts_word(const char *text, size_t at)
{
    return at == 0 || !is_letter(text[at - 1]) ||
           (g_ascii_isupper(text[at]) &&
            (g_ascii_islower(text[at - 1]) || g_ascii_islower(text[at + 1])));
}

struct words words_of(const char *text)
{
    struct words words = {0};
    size_t length = 0;

    for (size_t at = 0; text[at] != '\0'; at++) {
        if (!is_letter(text[at])) {
            continue;
        }
        if (starts_word(text, at)) {
            if (words.count == WORDS_MAX) {
                break;
            }
            words.count++;
            length = 0;
        }
        if (length + 1 < WORD_BYTES) {
            words.items[words.count - 1][length++] = g_ascii_tolower(text[at]);
        }
    }
    return words;
}

static bool word_is_in(const char *word, const char *list)
{
    size_t length = strlen(word);

    for (const char *at = strstr(list, word); length > 0 && at != NULL; at = strstr(at + 1, word)) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0')) {
            return true;
        }
    }
    return false;
}

int words_count_in(const struct words *words, const char *list)
{
    int count = 0;

    for (size_t i = 0; i < words->count; i++) {
        count += word_is_in(words->items[i], list);
    }
    return count;
}

bool means_no_value(const char *description, const char *signal_name, bool is_state)
{
    struct words words = words_of(description);
    struct words own_name = words_of(signal_name);
    bool negated = false;
    bool bad = false;
    bool says_more = false;

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];

        if (word_is_in(word, bad_words) || (!is_state && word_is_in(word, bad_in_measurement))) {
            if (negated && !bad) {
                return false;
            }
            bad = true;
        } else if (negated && word_is_in(word, bad_when_negated)) {
            /* In "no signal error" the negation is the last word's. */
            bad = bad || i + 1 == words.count || !word_is_in(words.items[i + 1], bad_words);
        } else if (word_is_in(word, negations)) {
            negated = true;
        } else if (!word_is_in(word, fillers) && words_count_in(&own_name, word) == 0) {
            says_more = true;
        }
    }
    return bad && words_count_in(&words, "free") == 0 && !(is_state && says_more);
}
