/* SQL functions that turn one value, or one frame, into text for people. */
#include "model/place.h"
#include "sql/functions.h"
#include "text/frame_name.h"
#include "text/shorten.h"
#include "text/text.h"
#include "text/units.h"
#include "wording/wording.h"

static void result_quantity(sqlite3_context *context, sqlite3_value *value, enum unit unit)
{
    struct buf text = {0};
    if (!sql_is_null(value))
        quantity_add(&text, unit, sqlite3_value_double(value));
    sql_result_buf(context, &text);
}

static void duration(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_quantity(context, argv[0], UNIT_NS);
}

static void moment(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct buf text = {0};
    if (!sql_is_null(argv[0]))
        offset_add(&text, sqlite3_value_int64(argv[0]));
    sql_result_buf(context, &text);
}

static void size(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_quantity(context, argv[0], UNIT_BYTES);
}

static void share(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_quantity(context, argv[0], UNIT_PERCENT);
}

static void number(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_quantity(context, argv[0], UNIT_NONE);
}

/* quantity(name, value): in the unit that the name's suffix gives. */
static void quantity(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (!sql_is_null(argv[0]))
        result_quantity(context, argv[1], unit_of_name(sql_text(argv[0])));
}

static void counted(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    if (sql_is_null(argv[0]) || sql_is_null(argv[1]))
        return;
    struct buf text = {0};
    counted_add(&text, sqlite3_value_double(argv[0]), sql_text(argv[1]));
    sql_result_buf(context, &text);
}

static void result_shortened(sqlite3_context *context, sqlite3_value *value,
                             void (*shorten)(struct buf *, const char *))
{
    struct buf text = {0};
    if (!sql_is_null(value))
        shorten(&text, sql_text(value));
    sql_result_buf(context, &text);
}

static void short_symbol(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_shortened(context, argv[0], shorten_symbol);
}

static void short_path(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_shortened(context, argv[0], shorten_path);
}

static void stable(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    result_shortened(context, argv[0], stable_path);
}

static void frame_label(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct buf text = {0};
    if (!sql_is_null(argv[0]))
        frame_label_add(&text, sql_text(argv[0]), sql_text(argv[1]), sqlite3_value_int(argv[2]));
    sql_result_buf(context, &text);
}

static void frame_name(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct buf text = {0};
    uint64_t address = (uint64_t)sqlite3_value_int64(argv[2]);
    name_frame(&text, sql_text(argv[0]), sql_text(argv[1]), sql_is_null(argv[2]) ? NULL : &address);
    sql_result_buf(context, &text);
}

static void loc_file(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const char *location = sql_text(argv[0]);
    if (location)
        sqlite3_result_text(context, location, (int)location_file_length(location),
                            SQLITE_TRANSIENT);
}

static void loc_line(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    const char *location = sql_text(argv[0]);
    if (location && location[location_file_length(location)])
        sqlite3_result_int64(context, location_line(location));
}

static void add_chain_line(struct buf *out, sqlite3_stmt *frame)
{
    struct buf line = {0};
    frame_label_add(&line, sql_column_text(frame, 0), sql_column_text(frame, 1),
                    sqlite3_column_int(frame, 2));
    buf_separate(out, "\n");
    /* A newline in a symbol must not pass for the end of a frame. */
    text_add_escaped(out, buf_string(&line));
    buf_release(&line);
}

/* A second argument that is true keeps only the first few frames that take blame. */
static void call_chain(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    static const char query[] =
        "SELECT frame_name(symbol, module, address), file, line"
        " FROM stacks JOIN stack_frames USING (stack_id) JOIN frames USING (frame_id)"
        " WHERE stack_id = ?1 AND (NOT ?2 OR owner = 'own' OR kind = 'libc' AND depth < 20"
        "  OR frame_id IN (ifnull(blocker_frame_id, leaf_frame_id), trigger_frame_id))"
        " ORDER BY depth LIMIT CASE WHEN ?2 THEN 6 ELSE -1 END";
    sqlite3 *db = sqlite3_context_db_handle(context);
    sqlite3_stmt *frames;
    struct buf text = {0};
    int result = sqlite3_prepare_v2(db, query, -1, &frames, NULL);
    if (result == SQLITE_OK && (result = sqlite3_bind_value(frames, 1, argv[0])) == SQLITE_OK) {
        sqlite3_bind_int(frames, 2, argc > 1 && sqlite3_value_int(argv[1]));
        while ((result = sqlite3_step(frames)) == SQLITE_ROW)
            add_chain_line(&text, frames);
    }
    sql_result_buf(context, &text);
    if (result != SQLITE_DONE) {
        sqlite3_result_error(context, sqlite3_errmsg(db), -1);
        sqlite3_result_error_code(context, result);
    }
    sqlite3_finalize(frames);
}

bool wording_register_values(sqlite3 *db)
{
    static const struct sql_function functions[] = {
        {"duration", 1, duration},
        {"moment", 1, moment},
        {"size", 1, size},
        {"share", 1, share},
        {"number", 1, number},
        {"quantity", 2, quantity},
        {"stable_path", 1, stable},
        {"counted", 2, counted},
        {"short_symbol", 1, short_symbol},
        {"short_path", 1, short_path},
        {"frame_label", 3, frame_label},
        {"frame_name", 3, frame_name},
        {"loc_file", 1, loc_file},
        {"loc_line", 1, loc_line},
        {"call_chain", 1, call_chain},
        {"call_chain", 2, call_chain},
    };
    return sql_functions_add(db, functions, COUNT_OF(functions), NULL);
}
