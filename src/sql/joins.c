/*
 * The sums start_ns + dur_ns are found in the SQL text, which does not show what the names refer
 * to. So a replacement stays only if SQLite reports that the statement reads the same cells.
 */
#include "sql/joins.h"

#include "base/hash.h"
#include "containers/buf.h"
#include "containers/vec.h"
#include "sql/vtab.h"
#include "text/regex.h"
#include "text/text.h"

#include <string.h>

/* A sum is kept in a comment, since a column without an alias is named after its text. */
#define BEFORE_SUM "(/*end:"
#define AFTER_SUM "*/"
#define AFTER_TABLE END_COLUMN ")"

enum { MOST_SUMS = 32 };

/*
 * Group 1 is a sum, and group 2 is its table with the dot. The pattern skips quotes, comments,
 * other names, a name bound by an operator at least as tight as plus, and a call's parenthesis.
 */
static const char sum_pattern[] =
    "(?isx) (?: ( (?= [(\\s]*+ (\\w+\\.|) )"
    "             (?: (?&start) \\s*\\+\\s* (?&length) | (?&length) \\s*\\+\\s* (?&start) ) )"
    "           (?! [\\w$[:^ascii:]] | (?&gap) (?: [%(.|] | \\* | /(?!\\*) | -> | collate\\b ) )"
    "         | (?: (?&comment) | (?: and | or | on | where | between ) (?! (?&name) )"
    "             | (?: '[^']*+' | \"[^\"]*+\" | `[^`]*+` | \\[[^]]*+]"
    "                 | (?: ->>? | [-+*/%|~.:@] ) (?&gap) (?&name)?+ | (?&name) )"
    "               (?: (?&gap) \\( )?+ ) (*SKIP)(*FAIL) )"
    "(?(DEFINE) (?<start> \\2 start_ns | \\( \\s* (?&start) \\s* \\) )"
    "           (?<length> \\2 dur_ns | \\( \\s* (?&length) \\s* \\) )"
    "           (?<comment> --[^\\n]*+ | /\\*.*?(?:\\*/|\\z) )"
    "           (?<gap> (?: \\s | (?&comment) )*+ ) (?<name> [\\w$[:^ascii:]]++ ) )";

/* For the cells that a statement reads, the sums of the hashes of their tables' names. */
struct reads {
    uint64_t starts, lengths;
};

static _Thread_local struct reads reads;

void joins_note_read(const char *table, const char *column)
{
    bool is_end = text_equal(column, END_COLUMN);
    if (is_end || text_equal(column, "start_ns"))
        reads.starts += hash_bytes(table, strlen(table));
    if (is_end || text_equal(column, "dur_ns"))
        reads.lengths += hash_bytes(table, strlen(table));
}

char *joins_column_name(sqlite3_stmt *statement, int column)
{
    const char *name = mem_require((void *)sqlite3_column_name(statement, column));
    struct buf original = {0};
    for (const char *before, *after, *end; (before = strstr(name, BEFORE_SUM)) &&
                                           (after = strstr(before, AFTER_SUM)) &&
                                           (end = strstr(after, AFTER_TABLE));) {
        const char *sum = before + strlen(BEFORE_SUM);
        buf_add(&original, name, (size_t)(before - name));
        buf_add(&original, sum, (size_t)(after - sum));
        name = end + strlen(AFTER_TABLE);
    }
    buf_add_string(&original, name);
    return buf_detach(&original);
}

static bool has_names_of(sqlite3_stmt *statement, sqlite3_stmt *original)
{
    bool are_same = sqlite3_column_count(statement) == sqlite3_column_count(original);
    for (int i = 0; are_same && i < sqlite3_column_count(original); i++) {
        char *name = joins_column_name(statement, i);
        are_same = text_equal(name, sqlite3_column_name(original, i));
        mem_free(name);
    }
    return are_same;
}

/* Returns NULL unless `sql` means the same as `original`. */
static sqlite3_stmt *prepare_equivalent(const char *sql, sqlite3_stmt *original,
                                        struct reads expected)
{
    sqlite3_stmt *statement;
    reads = (struct reads){0};
    sqlite3_prepare_v2(sqlite3_db_handle(original), sql, -1, &statement, NULL);
    if (statement && reads.starts == expected.starts && reads.lengths == expected.lengths &&
        has_names_of(statement, original))
        return statement;
    sqlite3_finalize(statement);
    return NULL;
}

/* Returns NULL if there is no sum to replace. */
static sqlite3_stmt *replace_sums(sqlite3_stmt *original, struct reads expected)
{
    struct error unused;
    struct regex *sums = mem_require(regex_new(sum_pattern, &unused));
    sqlite3_stmt *latest = NULL;
    struct buf sql = {0};
    const char *rest = sqlite3_sql(original);
    for (size_t tries = 0; tries < MOST_SUMS && regex_matches(sums, rest); tries++) {
        size_t start, length, table_at, table_length;
        regex_group(sums, 2, &table_at, &table_length);
        regex_group(sums, 1, &start, &length);
        buf_add(&sql, rest, start);
        size_t sum_at = sql.length;
        const char *sum = rest + start, *table = rest + table_at;
        rest = sum + length;
        buf_printf(&sql, BEFORE_SUM "%.*s" AFTER_SUM "%.*s" AFTER_TABLE "%s", (int)length, sum,
                   (int)table_length, table, rest);
        sqlite3_stmt *statement = prepare_equivalent(sql.data, original, expected);
        buf_truncate(&sql, statement ? sql.length - strlen(rest) : sum_at);
        if (statement) {
            sqlite3_finalize(latest);
            latest = statement;
        } else {
            buf_add(&sql, sum, length);
        }
    }
    buf_release(&sql);
    regex_free(sums);
    return latest;
}

/* A quick check that saves compiling the pattern. */
static bool may_have_sum(const char *sql)
{
    return sqlite3_strlike("%start_ns%+%dur_ns%", sql, 0) == 0 ||
           sqlite3_strlike("%dur_ns%+%start_ns%", sql, 0) == 0;
}

int joins_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, const char **tail)
{
    uint64_t plans_by_time = vtab_counts().plans_by_time;
    reads = (struct reads){0};
    int result = sqlite3_prepare_v2(db, sql, -1, statement, tail);
    if (!*statement || vtab_counts().plans_by_time == plans_by_time ||
        !may_have_sum(sqlite3_sql(*statement)))
        return result;
    uint64_t plans_by_end = vtab_counts().plans_by_end;
    sqlite3_stmt *replaced = replace_sums(*statement, reads);
    bool helps = replaced && vtab_counts().plans_by_end > plans_by_end;
    sqlite3_finalize(helps ? *statement : replaced);
    if (helps)
        *statement = replaced;
    return result;
}
