#include "analysis/conditions.h"

#include "containers/buf.h"
#include "sql/query.h"

#include <ctype.h>
#include <inttypes.h>
#include <zlib.h>

/* Releases `value`. An empty value is stored as NULL. */
static void add_condition(struct grid *list, const char *analyzer, const char *name,
                          struct buf *value)
{
    struct buf key = {0};
    buf_printf(&key, "%s%s%s", analyzer ? analyzer : "", analyzer ? "." : "", name);
    grid_add_cell(list, cell_text(key.data));
    grid_add_cell(list, cell_text(value->length ? value->data : NULL));
    buf_release(&key);
    buf_release(value);
}

static void add_moment(struct grid *list, const char *name, struct moment moment)
{
    struct buf value = {0};
    if (moment.kind)
        buf_printf(&value, "%" PRId64 "ns%s", moment.ns,
                   moment.kind == MOMENT_WALL_CLOCK ? " since 1970" : "");
    add_condition(list, NULL, name, &value);
}

/* The checksum ignores white space. Releases the text. */
static void add_checksum(struct grid *list, const char *analyzer, const char *name,
                         struct buf *text)
{
    struct buf value = {0};
    uLong sum = 0;
    for (const char *at = buf_string(text); *at; at++) {
        if (!isspace((unsigned char)*at))
            sum = crc32(sum, (const Bytef *)at, 1);
    }
    if (text->length > 0)
        buf_printf(&value, "checksum %08lx", sum);
    buf_release(text);
    add_condition(list, analyzer, name, &value);
}

static void describe_rule(struct buf *out, const struct frame_rule *rule)
{
    const char *texts[] = {rule->symbol.source, rule->file.source, rule->module.source,
                           rule->language,      rule->flag,        rule->format};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buf_printf(out, "%s,", texts[i] ? texts[i] : "");
    buf_printf(out, "%d,%d,%d;", rule->kernel_address, rule->kind, rule->owner);
}

static void add_frame_rules(struct grid *list, const struct config *config)
{
    const struct frame_rules *rules = &config->knowledge.rules;
    struct buf text = {0};
    for (size_t i = 0; i < rules->user_rules; i++)
        describe_rule(&text, &rules->lists[RULES_FRAMES].items[i]);
    VEC_EACH (rule, rules->lists[RULES_OWN])
        describe_rule(&text, rule);
    config_describe_waiting(config, &text);
    add_checksum(list, NULL, "frame_rules", &text);
}

static void add_analyzer(struct grid *list, const struct analyzer *analyzer)
{
    static const char *const suffixes[] = {
        [UNIT_NONE] = "", [UNIT_NS] = "ns", [UNIT_BYTES] = "B", [UNIT_PERCENT] = "%"};
    struct buf text = {0};
    VEC_EACH (setting, analyzer->settings) {
        buf_printf(&text, "%.15g%s", setting->value.value, suffixes[setting->value.unit]);
        add_condition(list, analyzer->name, setting->name, &text);
    }
    if (!analyzer->is_builtin) {
        buf_printf(&text, "%s;", analyzer->metrics->text ? analyzer->metrics->text : "");
        VEC_EACH (query, analyzer->findings)
            buf_printf(&text, "%s%s", query->only_if->text ? query->only_if->text : "",
                       query->sql->text);
    }
    add_checksum(list, analyzer->name, "queries", &text);
}

bool conditions_list(const struct config *config, const struct selection *selection, sqlite3 *db,
                     struct grid *list, struct error *err)
{
    static const char damage[] = "SELECT 'damaged' AS name, count(*) > 0 AS value FROM problems"
                                 " WHERE problem_is(kind, 'omission') OR kind = 'sampled'";
    if (!query_run(db, damage, NULL, list, err))
        return false;
    add_moment(list, "from", selection->from.ns ? selection->from : (struct moment){0});
    add_moment(list, "to", selection->to);
    add_frame_rules(list, config);
    VEC_EACH (analyzer, config->analyzers)
        add_analyzer(list, analyzer);
    return true;
}
