#include "gate/sources.h"

#include "text/text.h"

#include <string.h>

/* Go's rules match the import path, which starts a trimmed path or follows src/ in Go's tree. */
static const char *import_path(const char *file)
{
    for (const char *src; (src = strstr(file, "/src/"));)
        file = src + strlen("/src/");
    return file;
}

/* A spawn location or a span's source may be in no stack, so this matches the rules itself. */
static bool rules_say_library(struct model *model, struct frame_rules *rules, const char *file)
{
    bool is_go = text_ends_with(file, ".go");
    if (!is_go && !text_ends_with(file, ".rs"))
        return false;
    struct frame frame = {.address = NULL_INT,
                          .file = model_string(model, file),
                          .symbol = model_string(model, import_path(file)),
                          .language = model_string(model, is_go ? "go" : "rust")};
    const struct frame_rule *rule = frame_rules_match(rules, RULES_FRAMES, model, &frame);
    frame_rules_forget(rules);
    return rule && rule->owner != OWNER_OWN;
}

bool source_is_of_library(struct model *model, struct frame_rules *rules, const char *file)
{
    bool has_frame = false;
    VEC_EACH (frame, model->frames) {
        if (!text_equal(model_text(model, frame->file), file))
            continue;
        if (frame->owner == OWNER_OWN)
            return false;
        has_frame = true;
    }
    return has_frame || rules_say_library(model, rules, file);
}
