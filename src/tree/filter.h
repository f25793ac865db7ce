/* Which paths, and which of their steps, a tree shows. The words are pprof's. */
#pragma once

#include "text/regex.h"
#include "tree/paths.h"

/* A frame matches if any of them is found in its symbol, file or module. */
typedef VEC(struct regex *) frame_patterns;

struct path_filter {
    frame_patterns focus;  /* if there are any, keep only paths with such a frame */
    frame_patterns ignore; /* drop paths with such a frame */
    frame_patterns hide;   /* drop such frames; their weight goes to their callers */
    bool keeps_plumbing, keeps_recursion;
    VEC(uint8_t) marks; /* by frame id */
};

/*
 * False if the path is dropped. Otherwise removes its hidden steps, plumbing and direct
 * recursion, and sets *last_is_shown to whether the step that the count is of still stands.
 */
bool path_filter_apply(struct path_filter *filter, const struct model *model, struct path *path,
                       bool *last_is_shown);

void path_filter_release(struct path_filter *filter);

/* Frames of one function have one key. */
static inline uint64_t function_key(const struct frame *frame)
{
    return frame->symbol ? frame->symbol : (uint64_t)frame->frame_id << 32;
}
