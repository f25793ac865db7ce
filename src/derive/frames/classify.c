#include "derive/frames/classify.h"

/*
 * Standard library code and allocator shims are never the user's own, even if their symbol names
 * one of the user's crates.
 */
static bool could_be_own(const struct frame *frame)
{
    return frame->owner == OWNER_DEPENDENCY || frame->kind == KIND_LIBC ||
           frame->kind == KIND_RUNTIME || (frame->kind == KIND_UNKNOWN && frame->symbol);
}

static void classify(struct model *model, struct frame_rules *rules, struct frame *frame)
{
    if (!frame->language)
        frame->language = frame_rules_name(rules, RULES_LANGUAGES, model, frame);
    const struct frame_rule *rule = frame_rules_match(rules, RULES_FRAMES, model, frame);
    frame->kind = rule ? rule->kind : KIND_UNKNOWN;
    frame->owner = rule ? rule->owner : 0;
    if (frame->kind == KIND_APP && !frame->owner)
        frame->owner = OWNER_DEPENDENCY;
    bool is_settled = rule && rule < rules->lists[RULES_FRAMES].items + rules->user_rules &&
                      (rule->kind != KIND_APP || rule->owner);
    if (!is_settled && could_be_own(frame) && frame_rules_match(rules, RULES_OWN, model, frame)) {
        frame->kind = KIND_APP;
        frame->owner = OWNER_OWN;
    }
}

/*
 * perf names no module for a function that has an alias, as many of libc's do. Such a host is known
 * by its name, but what is inlined in it, at the same address, would pass for the program's own.
 */
static void follow_hosts_into_libc(struct model *model)
{
    struct map in_libc = {0};
    VEC_EACH (frame, model->frames) {
        if (!frame->module && frame->file && frame->inline_depth == 0 && frame->kind == KIND_LIBC)
            map_put(&in_libc, (uint64_t)frame->address, 1);
    }
    VEC_EACH (frame, model->frames) {
        if (!frame->module && frame->inline_depth > 0 && frame->address != NULL_INT &&
            map_get(&in_libc, (uint64_t)frame->address)) {
            frame->kind = KIND_LIBC;
            frame->owner = 0;
        }
    }
    map_release(&in_libc);
}

/* A function has a frame for each of its addresses, and the rules cannot tell those apart. */
void classify_frames(struct model *model, struct frame_rules *rules)
{
    struct interner functions = {0};
    VEC(const struct frame *) firsts = {0};
    VEC_EACH (frame, model->frames) {
        uint32_t key[] = {frame->symbol,   frame->file,  frame->module,
                          frame->language, frame->flags, frame_is_at_kernel_address(frame)};
        uint32_t number = interner_add(&functions, key, sizeof key);
        if (number > firsts.count) {
            classify(model, rules, frame);
            VEC_ADD(firsts, frame);
        }
        const struct frame *first = firsts.items[number - 1];
        frame->kind = first->kind;
        frame->owner = first->owner;
        frame->language = first->language;
    }
    follow_hosts_into_libc(model);
    VEC_RELEASE(firsts);
    interner_release(&functions);
    frame_rules_forget(rules);
}
