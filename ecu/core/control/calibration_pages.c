#include "core/control/calibration_pages.h"

#include <string.h>

static bool has_key_in_wiring(const struct profile *profile)
{
    bool found = false;

    for (size_t i = 0; i < profile->circuit.part_count; i++) {
        const struct part *part = &profile->circuit.parts[i];

        found |= part->ohms_index != 0 && part->ohms_index < profile->key_count;
        found |= part->speed_index != 0 && part->speed_index < profile->key_count;
    }
    return found;
}

struct calibration_pages calibration_pages_in(struct arena *arena, const struct profile *profile)
{
    struct calibration_pages pages = {.profile = profile};

    ARENA_TAKE(arena, pages.in_use, profile->calibration_count);
    ARENA_TAKE(arena, pages.working, profile->calibration_count);
    ARENA_TAKE(arena, pages.draft, profile->calibration_count);
    if (has_key_in_wiring(profile)) {
        pages.trial_storage = arena_take(arena, circuit_storage_bytes(&profile->circuit), 1);
    }
    return pages;
}

static size_t page_bytes(const struct calibration_pages *pages)
{
    return pages->profile->calibration_count * sizeof *pages->working;
}

void calibration_pages_use(struct calibration_pages *pages, bool reference)
{
    const double *page = reference ? pages->profile->calibration : pages->working;

    pages->uses_reference = reference;
    pages->revision += memcmp(pages->in_use, page, page_bytes(pages)) != 0;
    memcpy(pages->in_use, page, page_bytes(pages));
}

static void fill_working_page(struct calibration_pages *pages, const double *calibration)
{
    memcpy(pages->working, calibration, page_bytes(pages));
    calibration_pages_use(pages, pages->uses_reference);
}

void calibration_pages_start(struct calibration_pages *pages, const double *calibration)
{
    memcpy(pages->working, calibration, page_bytes(pages));
    memcpy(pages->in_use, calibration, page_bytes(pages));
    pages->uses_reference = false;
    pages->revision++;
}

void calibration_pages_revert(struct calibration_pages *pages)
{
    fill_working_page(pages, pages->profile->calibration);
}

struct calibration_error calibration_pages_change(struct calibration_pages *pages,
                                                  const struct calibration_change *changes,
                                                  size_t count)
{
    memcpy(pages->draft, pages->working, page_bytes(pages));
    for (size_t i = 0; i < count; i++) {
        calibration_set(pages->profile, pages->draft, changes[i].key, changes[i].value);
    }
    struct calibration_error error = check_calibration(pages->profile, pages->draft);

    if (error.kind == CALIBRATION_OK && pages->trial_storage != NULL) {
        error = check_wiring(pages->profile, pages->draft, pages->trial_storage);
    }
    if (error.kind == CALIBRATION_OK) {
        fill_working_page(pages, pages->draft);
    }
    return error;
}
