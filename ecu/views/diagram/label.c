#include "views/diagram/label.h"

#include <string.h>

#include "views/diagram/phrases.h"

enum {
    NAME_FONT_PX = 12,
    NOTE_FONT_PX = 10,
    WRAP_PX = 102,
};

/* In hundredths of the font's size, after DejaVu Sans, which is the widest. */
static int width_of(gunichar character)
{
    if (character > 0xFF) {
        return g_unichar_iswide(character) ? 130 : 105;
    }
    if (character == 0xA0 || strchr(" ijlI.,:;'|!/-", (int)character) != NULL) {
        return 34;
    }
    if (strchr("frt()[]", (int)character) != NULL) {
        return 42;
    }
    if (strchr("mwMW@%", (int)character) != NULL || character > 0x7F) {
        return 100;
    }
    return g_unichar_islower(character) || g_unichar_isdigit(character) ? 64 : 80;
}

int text_width_px(const char *text, int font_px)
{
    int hundredths = 0;

    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        hundredths += width_of(g_utf8_get_char(text));
    }
    return (hundredths * font_px + 99) / 100;
}

/* Where the line that begins at `start` ends: at a space, so a long word widens its column. A
 * small number, as in "Relay 2", stays with the word before it. */
static const char *line_end(const char *start, int font_px)
{
    const char *end = NULL;

    for (const char *at = start;; at++) {
        if (*at == '\0' || (*at == ' ' && (!g_ascii_isdigit(at[1]) || strcspn(at + 1, " ") > 2))) {
            g_autofree char *line = g_strndup(start, (size_t)(at - start));

            if (end != NULL && text_width_px(line, font_px) > WRAP_PX) {
                return end;
            }
            end = at;
        }
        if (*at == '\0') {
            return end;
        }
    }
}

static void add_lines(struct label *label, const char *text, int font_px)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    for (const char *start = valid; *start != '\0'; start += strspn(start, " ")) {
        const char *end = line_end(start, font_px);
        char *line = g_strndup(start, (size_t)(end - start));

        label->width_px = MAX(label->width_px, text_width_px(line, font_px));
        g_ptr_array_add(label->lines, line);
        start = end;
    }
}

static void note_condition(GString *note, const struct setup *setup, const struct part *part)
{
    const struct profile *profile = &setup->node.profile;
    flag_set flags = part->when.all_of | part->when.none_of;

    if (part->pwm) {
        g_string_append(note, "PWM ");
        flags &= ~flag_bit(FLAG_FAN_ON); /* any duty means that */
    }
    if (flags == 0) {
        return;
    }
    if (__builtin_popcountll(flags) > 1) {
        g_string_append(note, "closed when ");
        add_condition(note, &setup->vehicle, part->when);
        return;
    }
    const struct threshold_switch *threshold = switch_of(profile, (unsigned)__builtin_ctzll(flags));

    g_string_append(note, (part->when.all_of & flags) != 0 ? "closes " : "opens ");
    if (threshold != NULL) {
        add_comparison(note, &profile->inputs[threshold->input], profile->calibration,
                       threshold->sets);
        add_delay(note, calibrated_us(profile->calibration, threshold->sets_after));
    } else {
        g_string_append(note, "with ");
        add_condition(note, &setup->vehicle, (struct condition){.all_of = flags});
    }
}

struct label label_of(const struct setup *setup, size_t index)
{
    const struct profile *profile = &setup->node.profile;
    const struct part *part = &profile->circuit.parts[index];
    struct label label = {g_ptr_array_new_with_free_func(g_free), 0, 0};
    g_autoptr(GString) note = g_string_new(part->kind == PART_SENSOR ? "on the CAN bus" : "");

    note_condition(note, setup, part);
    if (part->ohms_index != 0) {
        g_string_append_printf(note, "%g\u00A0Ω%s",
                               setup->node.profile.calibration[part->ohms_index],
                               part->kind == PART_RESISTOR ? "" : ", ");
    }
    if (part->speed_index != 0) {
        g_string_append_printf(note, "%g\u00A0%%, ", profile->calibration[part->speed_index]);
    }
    for (size_t i = 0; i < output_count; i++) {
        if (profile->output_parts[i] == (is_piece(part) ? part->whole : index)) {
            g_string_append(note, output_infos[i].label);
        }
    }
    add_lines(&label, part->name, NAME_FONT_PX);
    label.name_lines = label.lines->len;
    add_lines(&label, g_strchomp(note->str), NOTE_FONT_PX);
    return label;
}
