/* SQL functions for the views that put a poll or a stack into words. */
#include "model/place.h"
#include "sql/functions.h"
#include "text/text.h"
#include "wording/wording.h"

#include <string.h>

/* Arguments that alternate between a fact's name and its value. */
struct pairs {
    sqlite3_value **values;
    int count;
};

static struct cell cell_of(sqlite3_value *value)
{
    switch (sqlite3_value_type(value)) {
    case SQLITE_INTEGER:
        return cell_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return cell_real(sqlite3_value_double(value));
    default:
        return cell_text(sql_text(value));
    }
}

static bool find_in_pairs(const void *facts, const char *name, struct cell *value)
{
    const struct pairs *pairs = facts;
    for (int i = 0; i + 1 < pairs->count; i += 2) {
        if (text_equal(sql_text(pairs->values[i]), name)) {
            *value = cell_of(pairs->values[i + 1]);
            return true;
        }
    }
    return false;
}

/* The result is NULL if there is no such message, or if a required fact is missing. */
static void result_message(sqlite3_context *context, struct phrasing phrasing, struct pairs pairs)
{
    if (!phrasing.message)
        return;
    struct buf text = {0};
    struct error err;
    struct message_source source = {find_in_pairs, &pairs, phrasing.nouns};
    enum message_outcome outcome = message_add(&text, phrasing.message, &source, &err);
    if (outcome == MESSAGE_WHOLE)
        sql_result_buf(context, &text);
    else if (outcome == MESSAGE_INVALID)
        sqlite3_result_error(context, err.message, -1);
    buf_release(&text);
}

/* say(name, 'fact', value, ...) */
static void say(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (argc >= 1 && !sql_is_null(argv[0]))
        result_message(context, vocabulary_message(sqlite3_user_data(context), sql_text(argv[0])),
                       (struct pairs){argv + 1, argc - 1});
}

/* advice(runtime_kind, topic, 'fact', value, ...) */
static void advice(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (argc >= 2 && !sql_is_null(argv[1]))
        result_message(context,
                       vocabulary_advice(vocabulary_of(sql_text(argv[0])), sql_text(argv[1])),
                       (struct pairs){argv + 2, argc - 2});
}

static void reworded(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const struct vocabulary *vocabulary = sqlite3_user_data(context);
    const char *words = sql_text(argv[0]);
    struct buf text = {0};
    if (words)
        reworded_add(&text, words, strlen(words), vocabulary->nouns);
    sql_result_buf(context, &text);
}

/* place(symbol, file, line, spawn_loc) */
static void place(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct buf text = {0};
    struct place where = {sql_text(argv[0]), sql_text(argv[1]), sqlite3_value_int64(argv[2]),
                          sql_text(argv[3])};
    place_add(&text, &where, sqlite3_user_data(context));
    sql_result_buf(context, &text);
}

/* cause_key(cause, site, ...): the first site that is not NULL tells causes of one kind apart. */
static void cause_key(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (argc < 1 || sql_is_null(argv[0]))
        return;
    int site = 1;
    while (site < argc && sql_is_null(argv[site]))
        site++;
    struct buf key = {0};
    buf_printf(&key, "%s at %s", sql_text(argv[0]), site < argc ? sql_text(argv[site]) : "");
    sql_result_buf(context, &key);
}

bool wording_register_phrases(sqlite3 *db, const struct vocabulary *vocabulary)
{
    static const struct sql_function functions[] = {
        {"say", -1, say},    {"advice", -1, advice},       {"reworded", 1, reworded},
        {"place", 4, place}, {"cause_key", -1, cause_key},
    };
    return sql_functions_add(db, functions, COUNT_OF(functions), vocabulary);
}
