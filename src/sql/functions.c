#include "sql/functions.h"

#include "containers/ranks.h"
#include "model/problem_kinds.h"
#include "model/span_fields.h"
#include "text/regex.h"
#include "text/secrets.h"
#include "text/suggest.h"

#include <math.h>
#include <string.h>

bool sql_functions_add(sqlite3 *db, const struct sql_function *functions, size_t count,
                       const void *data)
{
    for (const struct sql_function *f = functions; f < functions + count; f++) {
        if (sqlite3_create_function(db, f->name, f->arguments, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                    (void *)data, f->finish ? NULL : f->call,
                                    f->finish ? f->call : NULL, f->finish) != SQLITE_OK)
            return false;
    }
    return true;
}

void sql_result_buf(sqlite3_context *context, struct buf *text)
{
    if (text->length > 0)
        sqlite3_result_text(context, buf_detach(text), -1, mem_free);
    buf_release(text);
}

/*
 * Integers stay exact. Once a real arrives, every value is stored as a real's bits, in an encoding
 * that sorts like the numbers.
 */
struct quantile {
    value_list values;
    bool holds_reals;
    double q;
};

static int64_t flip_if_negative(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static int64_t encode_real(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return flip_if_negative(bits);
}

static double decode_real(int64_t code)
{
    int64_t bits = flip_if_negative(code);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static void quantile_add(struct quantile *state, sqlite3_value *value)
{
    if (sqlite3_value_type(value) == SQLITE_FLOAT && !state->holds_reals) {
        state->holds_reals = true;
        VEC_EACH (old, state->values)
            *old = encode_real((double)*old);
    }
    VEC_ADD(state->values, state->holds_reals ? encode_real(sqlite3_value_double(value))
                                              : sqlite3_value_int64(value));
}

static bool is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void quantile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct quantile *state = mem_require(sqlite3_aggregate_context(context, sizeof *state));
    state->q = sqlite3_value_double(argv[1]);
    if (!is_number(argv[1]) || state->q < 0 || state->q > 1)
        sqlite3_result_error(context, "quantile(x, q) needs a q from 0 to 1, such as 0.99", -1);
    else if (is_number(argv[0]))
        quantile_add(state, argv[0]);
    else if (!sql_is_null(argv[0]))
        sqlite3_result_error(context, "quantile(x, q) needs numbers for x", -1);
}

static void quantile_finish(sqlite3_context *context)
{
    struct quantile *state = sqlite3_aggregate_context(context, 0);
    if (!state || state->values.count == 0)
        return;
    int64_t found = quantile_of(&state->values, state->q);
    if (state->holds_reals)
        sqlite3_result_double(context, decode_real(found));
    else
        sqlite3_result_int64(context, found);
    VEC_RELEASE(state->values);
}

static void percent(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    double whole = sqlite3_value_double(argv[1]);
    if (!sql_is_null(argv[0]) && whole != 0)
        sqlite3_result_double(context, round(1e6 * sqlite3_value_double(argv[0]) / whole) / 1e4);
}

static void has_field(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (!sql_is_null(argv[1]))
        sqlite3_result_int(context, span_fields_match(sql_text(argv[0]), sql_text(argv[1])));
}

static void problem_has_trait(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct error err;
    size_t trait;
    const char *name = sql_text(argv[1]);
    if (name_lookup(problem_trait_names, name ? name : "", "trait", &trait, &err))
        sqlite3_result_int(context, problem_is(sql_text(argv[0]), (enum problem_trait)trait));
    else
        sqlite3_result_error(context, err.message, -1);
}

static void free_regex(void *regex)
{
    regex_free(regex);
}

static void regexp(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (sql_is_null(argv[0]) || sql_is_null(argv[1]))
        return;
    struct error err;
    struct regex *cached = sqlite3_get_auxdata(context, 0);
    struct regex *regex = cached ? cached : regex_new(sql_text(argv[0]), &err);
    if (!regex) {
        sqlite3_result_error(context, err.message, -1);
        return;
    }
    const char *text = sql_text(argv[1]);
    enum regex_result result = regex_search(regex, text, (size_t)sqlite3_value_bytes(argv[1]));
    if (result == REGEX_GAVE_UP)
        sqlite3_result_error(context, "REGEXP gave up: the pattern backtracks too much", -1);
    else
        sqlite3_result_int(context, result == REGEX_MATCH);
    if (!cached)
        sqlite3_set_auxdata(context, 0, regex, free_regex);
}

/* masked(text), or masked(key, value). */
static void masked(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const char *text = sql_text(argv[argc - 1]);
    if (!text)
        return;
    struct buf out = {0};
    if (argc == 2 && !sql_is_null(argv[0]))
        secrets_mask_field(&out, sql_text(argv[0]), text, NULL);
    else
        secrets_mask(&out, text);
    sqlite3_result_text(context, buf_string(&out), -1, SQLITE_TRANSIENT);
    buf_release(&out);
}

bool functions_register(sqlite3 *db)
{
    static const struct sql_function functions[] = {
        {"quantile", 2, quantile_step, quantile_finish},
        {"percent", 2, percent},
        {"has_field", 2, has_field},
        {"problem_is", 2, problem_has_trait},
        {"regexp", 2, regexp},
        {"masked", 1, masked},
        {"masked", 2, masked},
    };
    return sql_functions_add(db, functions, COUNT_OF(functions), NULL);
}
