/* Where in a program something happened, in words: the same in every report. */
#pragma once

#include "model/vocabulary.h"

/* Whatever is not known is NULL or 0. */
struct place {
    const char *symbol, *file; /* of the nearest frame of one's own */
    int64_t line;
    const char *spawn_loc; /* of the task, for when no stack shows such a frame */
    int64_t tasks;         /* how many tasks are meant */
};

/* Writes "shop::pay (src/pay.rs:7)". */
void frame_label_add(struct buf *out, const char *symbol, const char *file, int64_t line);

/* Writes the frame, or else "the task spawned at src/main.rs:10:5", or else nothing. */
void place_add(struct buf *out, const struct place *place, const struct vocabulary *vocabulary);

/* The length of the file's part of "file:line" or "file:line:column". */
size_t location_file_length(const char *location);

/* 0 if it has none. */
int64_t location_line(const char *location);
