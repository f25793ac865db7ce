/*
 * The files of a directory that no reader took. One is a lost trace if it ends as a trace does, or
 * holds what a failed copy leaves. Any other is a note.
 */
#pragma once

#include "containers/cursor.h"
#include "containers/intern.h"

enum stray_kind {
    STRAY_OTHER,
    STRAY_EMPTY,
    STRAY_UNOPENED, /* or it cannot be decompressed */
    STRAY_DISGUISED,
    STRAY_LOST, /* a problem, even if it is hidden */
};

struct stray {
    char *path;
    char *cause; /* why it was not read */
    enum stray_kind kind;
};

/* A zeroed one is empty. */
struct strays {
    VEC(struct stray) files;
    struct interner trace_shapes, trace_endings,
        trace_directories; /* of the files that a reader took */
};

/* If the file holds something else in place of a trace, says what for a message. Else NULL. */
const char *stray_disguise(struct bytes head);

/* Whether the name alone says that it is a finished file for t9. */
bool stray_has_trace_name(const char *path);

void strays_add(struct strays *strays, const char *path, const char *cause, enum stray_kind kind);
void strays_note_trace(struct strays *strays, const char *path);

/* Call it once every file has been seen, since it compares with the names of the traces. */
bool stray_is_lost_trace(const struct strays *strays, const struct stray *stray);

void strays_release(struct strays *strays);
