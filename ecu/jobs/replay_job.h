/* One replay command: cli/replay.c sets it up, and replay_drive.c runs each of its drives. */
#pragma once

#include "jobs/replay_options.h"
#include "options/output_file.h"
#include "scenario/junit.h"
#include "views/report/report.h"

struct replay_job {
    const struct arguments *arguments;
    struct replay_options options;
    struct setup *setup;
    struct fault_memory memory;      /* from --nvm */
    struct compared_signal compared; /* its text is NULL for none */
    struct id_statistics ids;
    bool reads_tables;
    struct table_column columns[TABLE_COLUMN_COUNT]; /* the inputs', and the real fan's */

    /* The first log is opened before the setup is loaded, and waits here for its drive. */
    const char *waiting_path;        /* that very operand; NULL once it is taken */
    struct log_reader *first_reader; /* NULL after a problem */
    struct problem first_problem;

    struct output_file files[REPLAY_FILE_COUNT];
    FILE *text;            /* for the timeline and the summary; NULL if a file takes their place */
    struct report *report; /* these two are NULL unless they are asked for */
    struct junit *junit;
    GPtrArray *warnings; /* what the user was told of the setup and this drive, for the report */
    char *settings;      /* the options that make this run differ from another what-if */
    size_t failed_count; /* of drives */
};

/* Replays the logs as one drive, and gives the result to the job's files. Under --each a log that
 * cannot be replayed is such a result too, and no problem. */
bool replay_drive(struct replay_job *job, struct text_list logs, struct problem *problem);
