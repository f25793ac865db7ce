#include "tree/filter.h"

#include <string.h>

enum { MARK_KNOWN = 1, MARK_FOCUS = 2, MARK_IGNORE = 4, MARK_HIDE = 8 };

static bool matches(frame_patterns patterns, const struct model *model, const struct frame *frame)
{
    VEC_EACH (pattern, patterns) {
        if (regex_matches(*pattern, model_text(model, frame->symbol)) ||
            regex_matches(*pattern, model_text(model, frame->file)) ||
            regex_matches(*pattern, model_text(model, frame->module)))
            return true;
    }
    return false;
}

static bool is_plumbing(const struct model *model, const struct frame *frame)
{
    const char *flags = model_text(model, frame->flags);
    return frame->kind == KIND_RUNTIME || (flags && strstr(flags, "hidden"));
}

static unsigned marks_of(struct path_filter *filter, const struct model *model,
                         const struct frame *frame)
{
    size_t index = (size_t)(frame - model->frames.items);
    VEC_EXTEND(filter->marks, model->frames.count);
    if (!filter->marks.items[index]) {
        bool focus = matches(filter->focus, model, frame);
        /* A frame in focus is shown, even if it is plumbing. */
        bool hide = matches(filter->hide, model, frame) ||
                    (!filter->keeps_plumbing && !focus && is_plumbing(model, frame));
        filter->marks.items[index] =
            (uint8_t)(MARK_KNOWN | (focus ? MARK_FOCUS : 0) | (hide ? MARK_HIDE : 0) |
                      (matches(filter->ignore, model, frame) ? MARK_IGNORE : 0));
    }
    return filter->marks.items[index];
}

/*
 * Standard library frames between two of the program's are only adapters, and are hidden. Of those
 * at the leaf, the outermost is shown: it is the call that the program made.
 */
static size_t shown_library_step(const struct path *path)
{
    size_t shown = SIZE_MAX;
    for (size_t i = path->steps.count; i-- > 0;) {
        const struct frame *frame = path->steps.items[i].frame;
        if (frame->owner == OWNER_STD)
            shown = i;
        else if (frame->kind == KIND_APP || frame->kind == KIND_RUNTIME)
            break;
    }
    return shown;
}

/* libc's and the runtime's frames at the root only start the program or the thread. */
static size_t first_step_of_program(const struct path *path)
{
    for (size_t i = 0; i < path->steps.count; i++) {
        enum kind kind = path->steps.items[i].frame->kind;
        if (kind == KIND_APP || (kind == KIND_UNKNOWN && path->steps.items[i].frame->symbol))
            return i;
        /* On one of the runtime's threads, what the runtime calls is worth seeing. */
        if (kind == KIND_RUNTIME && i > 0)
            return i;
    }
    return 0;
}

static bool passes(struct path_filter *filter, const struct model *model, const struct path *path)
{
    unsigned marks = 0;
    VEC_EACH (step, path->steps)
        marks |= marks_of(filter, model, step->frame);
    return !(marks & MARK_IGNORE) && (filter->focus.count == 0 || marks & MARK_FOCUS);
}

bool path_filter_apply(struct path_filter *filter, const struct model *model, struct path *path,
                       bool *last_is_shown)
{
    if (!passes(filter, model, path))
        return false;
    struct path_step *steps = path->steps.items;
    size_t library_step = shown_library_step(path);
    size_t first_step = first_step_of_program(path);
    size_t kept = 0;
    const struct frame *site = NULL; /* where the last shown function called out */
    *last_is_shown = true;
    for (size_t i = 0; i < path->steps.count; i++) {
        const struct frame *frame = steps[i].frame;
        unsigned marks = marks_of(filter, model, frame);
        bool is_inside_allocator = kept > 0 && frame->kind == KIND_ALLOCATOR &&
                                   steps[kept - 1].frame->kind == KIND_ALLOCATOR;
        bool is_folded = i < first_step || is_inside_allocator ||
                         (frame->owner == OWNER_STD && i != library_step);
        if (*last_is_shown)
            site = steps[i].site;
        *last_is_shown =
            !(marks & MARK_HIDE) && (!is_folded || filter->keeps_plumbing || marks & MARK_FOCUS);
        bool recurses = kept > 0 && function_key(steps[kept - 1].frame) == function_key(frame);
        if (*last_is_shown && (!recurses || filter->keeps_recursion)) {
            steps[kept] = (struct path_step){frame, kept > 0 ? site : NULL};
            kept++;
        }
    }
    path->steps.count = kept;
    return true;
}

static void patterns_release(frame_patterns *patterns)
{
    VEC_EACH (pattern, *patterns)
        regex_free(*pattern);
    VEC_RELEASE(*patterns);
}

void path_filter_release(struct path_filter *filter)
{
    patterns_release(&filter->focus);
    patterns_release(&filter->ignore);
    patterns_release(&filter->hide);
    VEC_RELEASE(filter->marks);
}
