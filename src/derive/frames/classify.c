#include "derive/frames/classify.h"

/* An own crate's name on the standard library's code, or on an allocator shim, changes nothing. */
static bool could_be_own(const struct frame *frame)
{
    return frame->owner == OWNER_DEPENDENCY || frame->kind == KIND_LIBC ||
           frame->kind == KIND_RUNTIME;
}

static void classify(struct model *model, struct frame_rules *rules, struct frame *frame)
{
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
    if (!frame->language)
        frame->language = frame_rules_name(rules, RULES_LANGUAGES, model, frame);
}

void classify_frames(struct model *model, struct frame_rules *rules)
{
    VEC_EACH (frame, model->frames)
        classify(model, rules, frame);
}
