/*
 * Random queries get the same rows from the virtual tables, where t9 does the searching, as from
 * a saved database, where SQLite does it in b-trees that t9 wrote.
 */
#include "derive/derive.h"
#include "model/table.h"
#include "saved/saved.h"
#include "sql/query.h"
#include "sql/vtab.h"
#include "support/schedule.h"
#include "support/tables.h"

#include <inttypes.h>

enum { QUERIES_PER_SEED = 300, MOST_JOINED_PAIRS = 100000 };

static const char *any_input(struct dice *dice)
{
    static const char *const recordings[] = {"calltrace/crash.json", "ghc/profiled.eventlog",
                                             "stackpulse/invoices.spool", "faulty.bin"};
    if (roll(dice, 3) == 0)
        return sample_recording(PICK(dice, recordings));
    int workers = 1 + (int)roll(dice, MOST_WORKERS);
    struct schedule schedule = random_schedule(dice, workers, 200 + roll(dice, 3000));
    const struct buf *file = schedule_file(&schedule, dice, 200);
    schedule_release(&schedule);
    if (roll(dice, 2))
        memset(file->data + file->length / 2, 0, 64);
    return write_bytes("trace.bin", file->data, file->length);
}

/* Its own, and its copy in saved.db. */
static void open_and_save(struct view *view, const char *input)
{
    struct error err;
    require_model(&view->model, ARGS(input));
    if (!view_open(view, &(struct selection){0}, &err) ||
        !saved_write(&view->model, write_text("saved.db", ""), &err))
        fail_at(HERE, "%s", err.message);
}

struct author {
    struct dice *dice;
    const struct model *model;
};

static size_t rows_in(struct author author, const struct table *table)
{
    return table_rows(table, author.model)->count;
}

/* Mostly a large one, as only those get indexes. */
static const struct table *any_table(struct author author)
{
    for (;;) {
        const struct table *table = &tables[roll(author.dice, TABLE_COUNT)];
        if (roll(author.dice, 50) <= rows_in(author, table))
            return table;
    }
}

static const struct column *any_column(struct author author, const struct table *table)
{
    return &table->columns[roll(author.dice, table->column_count)];
}

/* Mostly a value that the column has, in one guise or another. */
static const char *any_value(struct author author, const struct table *table,
                             const struct column *column)
{
    static const char *const oddities[] = {"NULL",
                                           "0",
                                           "-1",
                                           "''",
                                           "'x'",
                                           "x'00'",
                                           "1e300",
                                           "-1e300",
                                           "9223372036854775807",
                                           "-9223372036854775808"};
    static const char *const guises[][2] = {{"", ""},
                                            {"", ""},
                                            {"", ""},
                                            {"", " + 1"},
                                            {"", " - 1"},
                                            {"", ".0"},
                                            {"", ".5"},
                                            {"'", "'"},
                                            {"' ", "'"},
                                            {"'", " ' COLLATE RTRIM"},
                                            {"'", "e0'"},
                                            {"CAST(", " AS TEXT)"},
                                            {"CAST(", " AS REAL)"},
                                            {"CAST(", " AS BLOB)"}};
    static const char *const text_guises[][2] = {{"", ""},
                                                 {"", ""},
                                                 {"", ""},
                                                 {"upper(", ")"},
                                                 {"upper(", ") COLLATE NOCASE"},
                                                 {"upper(", ") COLLATE NOCASE"},
                                                 {"(", " || ' ')"},
                                                 {"(", " || ' ') COLLATE RTRIM"},
                                                 {"CAST(", " AS BLOB)"},
                                                 {"CAST(", " AS NUMERIC)"}};
    size_t rows = rows_in(author, table);
    if (rows == 0 || roll(author.dice, 10) == 0)
        return PICK(author.dice, oddities);
    int64_t value = column_get(column, table_row(table, author.model, roll(author.dice, rows)));
    if (value == NULL_INT)
        return "nullif(1, 1)"; /* SQLite would rewrite a test against a plain NULL */
    if (!column_is_text(column)) {
        const char *const *guise = PICK(author.dice, guises);
        return textf("%s%" PRId64 "%s", guise[0], value, guise[1]);
    }
    const char *const *guise = PICK(author.dice, text_guises);
    char *quoted =
        sqlite3_mprintf("%s%Q%s", guise[0], column_text(column, author.model, value), guise[1]);
    const char *text = textf("%s", quoted);
    sqlite3_free(quoted);
    return text;
}

static const char *const comparisons[] = {"=", "=", "=", "IS", "<", "<=", ">", ">=", "!="};

static const char *any_collation(struct author author)
{
    static const char *const collations[] = {"", "", "", "", " COLLATE NOCASE", " COLLATE RTRIM"};
    return PICK(author.dice, collations);
}

static const char *any_test(struct author author, const struct table *table, const char *alias)
{
    const struct column *column = any_column(author, table);
    const char *name = textf("%s.\"%s\"%s", alias, column->name, any_collation(author));
    const char *value = any_value(author, table, column);
    const char *other = any_value(author, table, column);
    switch (roll(author.dice, 14)) {
    case 0:
        return textf("%s IS %sNULL", name, roll(author.dice, 2) ? "NOT " : "");
    case 1:
        return textf("%s BETWEEN %s AND %s", name, value, other);
    case 2:
        return textf("%s IN (%s, %s)", name, value, other);
    case 3:
    case 4:
        return textf("(%s = %s OR %s = %s)", name, value, name, other);
    case 5:
        return textf("%s %s %s", value, PICK(author.dice, comparisons), name);
    case 6:
        return textf("%s IN (SELECT %s UNION ALL SELECT %s)", name, value, other);
    case 7:
        return textf("(%s, 1) %s (%s, 1)", name, PICK(author.dice, comparisons), value);
    default:
        return textf("%s %s %s", name, PICK(author.dice, comparisons), value);
    }
}

static const char *any_filter(struct author author, const struct table *table, const char *alias)
{
    const char *filter = roll(author.dice, 4) ? any_test(author, table, alias) : "1";
    while (roll(author.dice, 3) == 0) {
        const char *test = any_test(author, table, alias);
        filter = textf("(%s %s %s)", filter, roll(author.dice, 2) ? "AND" : "OR", test);
    }
    return filter;
}

/* It orders by all that it selects, so that there is one right answer. */
static const char *any_query(struct author author)
{
    const struct table *a = any_table(author), *b = any_table(author);
    const struct column *key = any_column(author, a), *shown = any_column(author, a);
    const char *order =
        textf("1%s%s, 1", any_collation(author), roll(author.dice, 2) ? " DESC" : "");
    const char *filter = any_filter(author, a, "a");
    if (roll(author.dice, 2) || rows_in(author, a) * rows_in(author, b) > MOST_JOINED_PAIRS)
        return textf("SELECT \"%s\", \"%s\" FROM %s a WHERE %s ORDER BY %s, 2 LIMIT %d", key->name,
                     shown->name, a->name, filter, order, roll(author.dice, 3) ? -1 : 5);
    const struct column *partner = table_column(b, key->name);
    partner = partner ? partner : any_column(author, b);
    const char *join = roll(author.dice, 2) ? "LEFT JOIN" : "JOIN";
    const char *comparison = PICK(author.dice, comparisons);
    return textf("SELECT a.\"%s\", count(*), count(b.\"%s\") FROM %s a %s %s b"
                 " ON b.\"%s\" %s a.\"%s\"%s AND %s WHERE %s GROUP BY 1 ORDER BY %s",
                 shown->name, partner->name, a->name, join, b->name, partner->name, comparison,
                 key->name, any_collation(author), any_filter(author, b, "b"), filter, order);
}

static int add_row(void *rows, int count, char **cells, char **names)
{
    for (int i = 0; i < count; i++)
        buf_printf(rows, "%s%c", cells[i] ? cells[i] : "NULL", i + 1 < count ? ',' : '\n');
    return 0;
}

static const char *answer(sqlite3 *db, const char *query)
{
    struct buf *rows = new_buf();
    if (sqlite3_exec(db, query, add_row, rows, NULL) != SQLITE_OK)
        fail_at(HERE, "%s: %s", query, sqlite3_errmsg(db));
    return buf_string(rows);
}

static void answers_alike(struct dice *dice)
{
    struct view view = {0};
    open_and_save(&view, any_input(dice));
    sqlite3 *saved;
    assert_int_equal(sqlite_open_path("saved.db", &saved, SQLITE_OPEN_READONLY), SQLITE_OK);
    assert_text(answer(saved, "PRAGMA integrity_check"), "ok\n");
    /* Under a collation SQLite's text indexes lose rows, so the reference query avoids them. */
    sqlite3 *plain;
    const struct buf *file = read_file("saved.db");
    assert_int_equal(sqlite_open_path(write_bytes("plain.db", file->data, file->length), &plain,
                                      SQLITE_OPEN_READWRITE),
                     SQLITE_OK);
    answer(plain, "DROP INDEX events_by_name; PRAGMA automatic_index = OFF");
    int with_rows = 0;
    for (int i = 0; i < QUERIES_PER_SEED; i++) {
        const char *query = any_query((struct author){dice, &view.model});
        const char *expected = answer(sql_names_collation(query) ? plain : saved, query);
        assert_same_lines(answer(view.db, query), expected, query);
        with_rows += *expected != '\0';
    }
    assert_true(with_rows > QUERIES_PER_SEED / 4);
    sqlite3_close(saved);
    sqlite3_close(plain);
    view_release(&view);
}

TEST(virtual_and_saved_tables_give_the_same_rows)
{
    for_each_seed(15, answers_alike);
}

TEST(a_collation_holds_in_each_arm_of_an_or)
{
    struct trace *t = new_trace();
    trace_poll(t, 0, MS(1), 0, 2);
    trace_spawn(t, MS(1), 1, DEFAULT_LOC);
    trace_poll(t, MS(2), MS(3), 0, 1);
    trace_wake(t, MS(4), 0, 1);
    trace_poll(t, MS(5), MS(6), 0, 1);
    TRACE_EVENT(t, "Login", MS(7), F_INT("user", 1));
    TRACE_EVENT(t, "Logout", MS(8), F_INT("user", 1));
    output_of(T9("import", save(t), "-o", "saved.db"));
    for (const char *const *input = ARGS("trace.bin", "saved.db"); *input; input++) {
        note_case("%s", *input);
        assert_sql(
            *input,
            "SELECT count(*) FROM events WHERE (name, 1) IN (SELECT 'LOGIN' COLLATE NOCASE, 1)",
            "1");
        assert_sql(*input,
                   "SELECT count(*) FROM polls WHERE ready_by = 'WAKE' COLLATE NOCASE"
                   " OR ready_by = 'SPAWN' COLLATE NOCASE",
                   "2");
        assert_sql(*input,
                   "SELECT count(*) FROM polls WHERE ready_by = 'wake ' COLLATE RTRIM"
                   " OR ready_by = 'spawn ' COLLATE RTRIM",
                   "2");
        assert_sql(*input,
                   "SELECT count(*) FROM events WHERE name = 'LOGIN' COLLATE NOCASE"
                   " OR name = 'LOGOUT' COLLATE NOCASE",
                   "2");
    }
}

static const char *window_of(const char *input, const struct selection *window)
{
    struct model model = {0};
    struct error err;
    require_model(&model, ARGS(input));
    if (!derive_selection(&model, window, 0, &err))
        fail_at(HERE, "%s", err.message);
    const char *text = whole_model(&model, "");
    model_release(&model);
    return text;
}

static void windows_alike(struct dice *dice)
{
    struct view view = {0};
    const char *input = any_input(dice);
    open_and_save(&view, input);
    const struct process *process = view.model.processes.items;
    size_t length = (size_t)(process->end_ns - process->start_ns);
    size_t from = roll(dice, length), to = from + 1 + roll(dice, length - from);
    size_t open_end = roll(dice, 5);
    struct selection window = {
        .from = {open_end == 0 ? MOMENT_UNSET : MOMENT_OFFSET, (int64_t)from},
        .to = {open_end == 1 ? MOMENT_UNSET : MOMENT_OFFSET, (int64_t)to}};
    view_release(&view);
    assert_same_lines(window_of("saved.db", &window), window_of(input, &window), input);
}

TEST(a_window_is_the_same_of_a_trace_and_of_its_database)
{
    for_each_seed(15, windows_alike);
}
