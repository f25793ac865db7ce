/* Walks each stack from its leaf: first through the kernel, then through user code. */
#include "containers/buf.h"
#include "derive/frames/classify.h"

#include <string.h>

enum { KERNEL_PATH_FRAMES = 3 };

/* Which rule lists a frame was tried against, and which of those matched. A bit for each. */
struct rule_matches {
    uint16_t tried, matched;
};

struct blamer {
    struct model *model;
    struct frame_rules *rules;
    struct rule_matches *rule_matches; /* by index in `frames` */
};

/* The state of the walk through one stack. */
struct walk {
    struct stack *stack;
    struct buf kernel_path;
    int kernel_path_frames;
    bool in_user_code, past_task_root;
};

static bool matches_list(struct blamer *blamer, const struct frame *frame, enum rule_list list)
{
    struct rule_matches *rule_matches = &blamer->rule_matches[frame - blamer->model->frames.items];
    uint16_t bit = (uint16_t)(1U << list);
    if (!(rule_matches->tried & bit) &&
        frame_rules_match(blamer->rules, list, blamer->model, frame))
        rule_matches->matched |= bit;
    rule_matches->tried |= bit;
    return rule_matches->matched & bit;
}

static void extend_kernel_path(struct walk *walk, const char *symbol)
{
    buf_separate(&walk->kernel_path, " < ");
    /* Without the compiler's suffixes, such as .constprop.0. */
    buf_add(&walk->kernel_path, symbol, strcspn(symbol, "."));
    walk->kernel_path_frames++;
}

static void visit_kernel_frame(struct blamer *blamer, struct walk *walk, const struct frame *frame)
{
    struct stack *stack = walk->stack;
    bool is_syscall = matches_list(blamer, frame, RULES_SYSCALLS);
    if (is_syscall && !stack->syscall)
        stack->syscall = frame_rules_name(blamer->rules, RULES_SYSCALLS, blamer->model, frame);
    if (matches_list(blamer, frame, RULES_PAGE_FAULT))
        stack->is_page_fault = true;
    if (matches_list(blamer, frame, RULES_PLUMBING))
        return;
    if (!stack->blocker_frame_id) {
        /*
         * Only the blocker decides this: work that the kernel defers until its return to user code
         * can really block.
         */
        stack->is_preemption = (int8_t)matches_list(blamer, frame, RULES_PREEMPTION);
        stack->blocker_frame_id = frame->frame_id;
    }
    if (walk->kernel_path_frames < KERNEL_PATH_FRAMES && !is_syscall &&
        !matches_list(blamer, frame, RULES_ENTRY))
        extend_kernel_path(walk, model_text(blamer->model, frame->symbol));
}

static void visit_user_frame(struct blamer *blamer, struct walk *walk, const struct frame *frame)
{
    struct stack *stack = walk->stack;
    if (!walk->in_user_code && frame->kind == KIND_LIBC && !stack->syscall &&
        !stack->is_page_fault && !stack->is_preemption &&
        matches_list(blamer, frame, RULES_WRAPPERS))
        stack->syscall = frame_rules_name(blamer->rules, RULES_WRAPPERS, blamer->model, frame);
    walk->in_user_code |= frame->inline_depth <= 0;
    if (frame->kind == KIND_RUNTIME) {
        /*
         * A recorder's frame marks the stack even if a dependency's lies above it, since the
         * recorder has dependencies too, such as its symbolizer.
         */
        if (matches_list(blamer, frame, RULES_RECORDER))
            stack->is_recorder = true;
        walk->past_task_root = matches_list(blamer, frame, RULES_TASK_ROOT);
    }
    if (!stack->trigger_frame_id && (frame->owner == OWNER_OWN || frame->owner == OWNER_DEPENDENCY))
        stack->trigger_frame_id = frame->frame_id;
    if (frame->owner == OWNER_OWN)
        stack->own_frame_id = frame->frame_id;
}

static void visit(struct blamer *blamer, struct walk *walk, const struct frame *frame)
{
    if (!frame || !frame->symbol || walk->past_task_root || walk->stack->own_frame_id)
        return;
    if (frame->kind == KIND_KERNEL)
        visit_kernel_frame(blamer, walk, frame);
    else
        visit_user_frame(blamer, walk, frame);
}

/* Returns the index of the next stack's first row in `stack_frames`. */
static size_t blame_stack(struct blamer *blamer, struct stack *stack, size_t next)
{
    struct model *model = blamer->model;
    *stack = (struct stack){.stack_id = stack->stack_id, .leaf_frame_id = stack->leaf_frame_id};
    struct walk walk = {.stack = stack};
    VEC_EACH_FROM (link, model->stack_frames, next) {
        if (link->stack_id != stack->stack_id)
            break;
        visit(blamer, &walk, model_frame(model, link->frame_id));
        next++;
    }
    stack->kernel_path = model_string(model, walk.kernel_path.data);
    buf_release(&walk.kernel_path);
    return next;
}

void blame_stacks(struct model *model, struct frame_rules *rules)
{
    struct blamer blamer = {model, rules,
                            mem_zeroed(model->frames.count, sizeof(struct rule_matches))};
    size_t next = 0;
    VEC_EACH (stack, model->stacks)
        next = blame_stack(&blamer, stack, next);
    mem_free(blamer.rule_matches);
    frame_rules_forget(rules);
}
