/* The files that are built into the program: profiles, DBC files, maps and pages. */
#pragma once

struct nearest;

struct embedded {
    const char *folder; /* the last part of its path: "profiles", "dbc", "maps"... */
    const char *file_name;
    const char *text;
};

/* Sorted by path. An entry of NULLs ends it. */
extern const struct embedded embedded_files[];

/* The file's name without its ending. Users know built-in files by that. */
struct embedded_name {
    char text[64];
};

struct embedded_name embedded_name(const struct embedded *file);

/* By name, with or without the ending. Returns NULL if there is none. */
const struct embedded *embedded_find(const char *folder, const char *name);

void embedded_offer_names(const char *folder, struct nearest *nearest);
