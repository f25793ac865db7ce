#include "derive/waiting/thresholds.h"

#include "derive/select.h"
#include "text/text.h"
#include "text/units.h"

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
#define X(name) {#name, offsetof(struct thresholds, name)},
    THRESHOLDS(X)
#undef X
};

void thresholds_set(struct thresholds *thresholds, const char *name, double value)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (text_equal(fields[i].name, name)) {
            *(double *)((char *)thresholds + fields[i].offset) = value;
            thresholds->given |= 1U << i;
        }
    }
}

struct thresholds thresholds_complete(const struct thresholds *given)
{
    struct thresholds all = given ? *given : (struct thresholds){0};
    const struct yaml *settings = yaml_get(yaml_builtin("analyzers/waits.yaml"), "settings");
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *written = yaml_get(settings, fields[i].name)->text;
        struct quantity usual;
        if (!(all.given >> i & 1) && quantity_parse(written, &usual))
            thresholds_set(&all, fields[i].name, usual.value);
    }
    return all;
}

bool is_by_design(const struct thresholds *thresholds, const char *key, const char *text)
{
    if (!thresholds->by_design || !text)
        return false;
    VEC_EACH (entry, thresholds->by_design->entries) {
        const char *declared = yaml_get(entry->value, key)->text;
        if (declared &&
            (text_equal(key, "line") ? location_has(text, declared) : text_equal(text, declared)))
            return true;
    }
    return false;
}
