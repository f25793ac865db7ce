/* The files of a directory that no reader took: which are notes, and which are lost traces. */
#pragma once

#include "containers/cursor.h"
#include "containers/intern.h"

enum stray_kind {
    STRAY_OTHER,
    STRAY_EMPTY,
    STRAY_SUSPECT, /* it cannot be opened, or its contents may stand for a trace */
    STRAY_LOST,    /* a problem, whatever its name */
};

struct stray {
    char *path;
    char *cause; /* why it was not read */
    enum stray_kind kind;
};

/* A zeroed one is empty. */
struct strays {
    VEC(struct stray) files;
    struct interner trace_shapes, trace_stems,
        trace_directories; /* of the files that a reader took */
};

/* What the file is, for a message, if it starts like something that stands for a trace. Or NULL. */
const char *stray_disguise(struct bytes head);

void strays_add(struct strays *strays, const char *path, const char *cause, enum stray_kind kind);
void strays_note_trace(struct strays *strays, const char *path);

/* Ask once every file was seen: the names of the traces count. */
bool stray_is_lost_trace(const struct strays *strays, const struct stray *stray);

void strays_release(struct strays *strays);
