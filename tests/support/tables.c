#include "support/tables.h"

#include "derive/derive.h"
#include "model/table.h"
#include "saved/saved.h"

#include <inttypes.h>

/* Compiling them costs more than reading a small trace, so they are kept. */
static struct knowledge *builtin_knowledge(void)
{
    static struct knowledge knowledge;
    static bool is_loaded;
    struct error err;
    if (!is_loaded && !frame_rules_add_builtin(&knowledge.rules, &err))
        fail_at(HERE, "%s", err.message);
    is_loaded = true;
    frame_rules_forget(&knowledge.rules);
    return &knowledge;
}

bool load_model(struct model *model, const char *const *paths, struct error *err)
{
    struct load_progress progress = {0};
    struct load_request request = {paths, .progress = &progress};
    while (paths[request.count])
        request.count++;
    struct recording recording = {.strings = &model->strings, .field_sets = &model->field_sets};
    struct database_input saved = {0};
    bool ok = load_inputs(request, &recording, &saved, err);
    if (ok && saved.path) {
        sqlite3 *db = saved_open(&saved, err);
        ok = db && saved_restore(db, model, err);
        sqlite3_close(db);
    } else if (ok) {
        derive_tables(model, &recording, builtin_knowledge());
    }
    database_input_release(&saved);
    recording_release(&recording);
    return ok;
}

void require_model(struct model *model, const char *const *paths)
{
    struct error err;
    if (!load_model(model, paths, &err))
        fail_at(HERE, "%s", err.message);
}

static void add_cell(struct buf *out, const struct model *model, const struct column *column,
                     int64_t value)
{
    if (value == NULL_INT)
        buf_add_string(out, "NULL");
    else if (column_is_text(column))
        buf_add_string(out, column_text(column, model, value));
    else
        buf_printf(out, "%" PRId64, value);
}

enum { MOST_FACT_COLUMNS = 8 };

struct fact {
    const struct table *table;
    const struct column *columns[MOST_FACT_COLUMNS];
    bool is_condition[MOST_FACT_COLUMNS];
    size_t count;
};

static struct fact parse_fact(const char *words)
{
    struct fact fact = {tables};
    size_t length = strcspn(words, " ");
    while (strncmp(fact.table->name, words, length) != 0 || fact.table->name[length])
        fact.table++;
    for (words += length; *words++; words += strcspn(words, " ")) {
        length = strcspn(words, " ?");
        char *name = mem_copy_text(words, length);
        fact.is_condition[fact.count] = words[length] == '?';
        fact.columns[fact.count++] = table_known_column((enum table_id)(fact.table - tables), name);
        mem_free(name);
    }
    return fact;
}

static void add_fact(struct buf *out, const struct model *model, const struct fact *fact,
                     const void *row)
{
    size_t start = out->length;
    buf_add_string(out, fact->table->name);
    for (size_t i = 0; i < fact->count; i++) {
        int64_t value = column_get(fact->columns[i], row);
        if (value == NULL_INT || (fact->is_condition[i] && value == 0)) {
            buf_truncate(out, start);
            return;
        }
        buf_add_char(out, ' ');
        add_cell(out, model, fact->columns[i], value);
    }
    buf_add_char(out, '\n');
}

const char *facts_of(struct model *model, const char *const *facts)
{
    struct buf *out = new_buf();
    for (; *facts; facts++) {
        struct fact fact = parse_fact(*facts);
        for (size_t row = 0; row < table_rows(fact.table, model)->count; row++)
            add_fact(out, model, &fact, table_row(fact.table, model, row));
    }
    return buf_string(out);
}

static void add_table(struct buf *out, struct model *model, const struct table *table,
                      const char *except)
{
    const struct column *end = table->columns + table->column_count;
    const struct column *skipped = NULL;
    for (const struct column *column = table->columns; column < end; column++) {
        if (strstr(except, textf(" %s.%s ", table->name, column->name)))
            skipped = column;
        if (column->fill)
            column->fill(model);
    }
    for (size_t row = 0; row < table_rows(table, model)->count; row++) {
        buf_add_string(out, table->name);
        for (const struct column *column = table->columns; column < end; column++) {
            if (column == skipped)
                continue;
            buf_printf(out, " %s=", column->name);
            add_cell(out, model, column, column_get(column, table_row(table, model, row)));
        }
        buf_add_char(out, '\n');
    }
}

const char *whole_model(struct model *model, const char *except)
{
    struct buf *out = new_buf();
    const char *padded = textf(" %s ", except);
    for (const struct table *table = tables; table->name; table++) {
        if (!strstr(padded, textf(" %s ", table->name)))
            add_table(out, model, table, padded);
    }
    return buf_string(out);
}

const struct problem *find_problem(const struct model *model, const char *kind)
{
    VEC_EACH (problem, model->problems) {
        if (text_equal(model_text(model, problem->kind), kind))
            return problem;
    }
    return NULL;
}

static size_t line_length(const char *text)
{
    size_t length = 0;
    while (text[length] && text[length++] != '\n')
        continue;
    return length;
}

void check_lines_within(const char *file, int line, const char *lines, const char *allowed,
                        const char *complaint)
{
    struct interner known = {0};
    for (; *allowed; allowed += line_length(allowed))
        interner_add(&known, allowed, line_length(allowed));
    size_t count = known.entries.count;
    while (*lines && interner_add(&known, lines, line_length(lines)) <= count)
        lines += line_length(lines);
    interner_release(&known);
    if (*lines)
        fail_at(file, line, "%s: %.*s", complaint, (int)line_length(lines), lines);
}

void check_same_lines(const char *file, int line, const char *actual, const char *expected,
                      const char *context)
{
    size_t start = 0;
    for (size_t at = 0; actual[at] == expected[at]; at++) {
        if (!actual[at])
            return;
        start = actual[at] == '\n' ? at + 1 : start;
    }
    fail_at(file, line, "%s\n--- expected\n%.*s--- actual\n%.*s", context,
            (int)line_length(expected + start), expected + start, (int)line_length(actual + start),
            actual + start);
}

size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}
