#include "fleet/histogram.h"

#include "containers/cursor.h"
#include "containers/ranks.h"
#include "sql/functions.h"

#include <string.h>

/* The middle of a bucket is within 1/128 of every value in it. */
enum { SUB_BITS = 6, SUB_BUCKETS = 1 << SUB_BITS };

static size_t bucket_of(int64_t value)
{
    int shift = 63 - SUB_BITS - __builtin_clzll((uint64_t)value | SUB_BUCKETS);
    return (size_t)shift * SUB_BUCKETS + (size_t)(value >> shift);
}

static int64_t middle_of(size_t bucket)
{
    size_t shift = MAX(bucket / SUB_BUCKETS, 1) - 1;
    return (int64_t)(((bucket - shift * SUB_BUCKETS) << shift) + ((size_t)1 << shift) / 2);
}

static void make_room(struct histogram *histogram, size_t bucket)
{
    size_t held = histogram->counts.count;
    if (held > 0 && bucket < histogram->first) {
        size_t added = histogram->first - bucket;
        VEC_EXTEND(histogram->counts, held + added);
        memmove(histogram->counts.items + added, histogram->counts.items, held * sizeof(int64_t));
        memset(histogram->counts.items, 0, added * sizeof(int64_t));
    }
    histogram->first = held > 0 ? MIN(histogram->first, bucket) : bucket;
    VEC_EXTEND(histogram->counts, bucket - histogram->first + 1);
}

static void widen(struct histogram *histogram, int64_t least, int64_t greatest)
{
    histogram->least = histogram->count > 0 ? MIN(histogram->least, least) : least;
    histogram->greatest = MAX(histogram->greatest, greatest);
}

static void count_in(struct histogram *histogram, size_t bucket, int64_t count)
{
    if (bucket < histogram->first || bucket >= histogram->first + histogram->counts.count)
        make_room(histogram, bucket);
    histogram->counts.items[bucket - histogram->first] += count;
    histogram->count += count;
}

void histogram_add(struct histogram *histogram, int64_t value)
{
    widen(histogram, value, value);
    count_in(histogram, bucket_of(value), 1);
}

static void add_leb128(struct buf *blob, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buf_add_char(blob, (char)(value | 0x80));
    buf_add_char(blob, (char)value);
}

void histogram_encode(const struct histogram *histogram, struct buf *blob)
{
    add_leb128(blob, (uint64_t)histogram->least);
    add_leb128(blob, (uint64_t)histogram->greatest);
    for (size_t i = 0, previous = 0; i < histogram->counts.count; i++) {
        if (histogram->counts.items[i] == 0)
            continue;
        add_leb128(blob, histogram->first + i - previous);
        add_leb128(blob, (uint64_t)histogram->counts.items[i]);
        previous = histogram->first + i;
    }
}

void histogram_release(struct histogram *histogram)
{
    VEC_RELEASE(histogram->counts);
}

static bool merge_blob(struct histogram *histogram, struct cursor blob)
{
    uint64_t least = cursor_leb128(&blob), greatest = cursor_leb128(&blob);
    if (least > greatest || greatest > INT64_MAX)
        return false;
    widen(histogram, (int64_t)least, (int64_t)greatest);
    size_t bucket = 0, last = bucket_of((int64_t)greatest);
    do {
        uint64_t rise = cursor_leb128(&blob), count = cursor_leb128(&blob);
        if (blob.fault || rise > last - bucket || count == 0 ||
            count > (uint64_t)(INT64_MAX - histogram->count))
            return false;
        bucket += (size_t)rise;
        count_in(histogram, bucket, (int64_t)count);
    } while (blob.at < blob.end);
    return true;
}

/* Returns false for NULL. Any other value that is not a histogram also raises an SQL error. */
static bool merge_value(struct histogram *histogram, sqlite3_context *context, sqlite3_value *value)
{
    if (sql_is_null(value))
        return false;
    struct bytes blob = {0};
    if (sqlite3_value_type(value) == SQLITE_BLOB) {
        blob.data = sqlite3_value_blob(value);
        blob.length = (size_t)sqlite3_value_bytes(value);
    }
    bool ok = blob.data && merge_blob(histogram, cursor_over(blob));
    if (!ok)
        sqlite3_result_error(context, "not a histogram, or a damaged one", -1);
    return ok;
}

static void merge_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    merge_value(mem_require(sqlite3_aggregate_context(context, sizeof(struct histogram))), context,
                argv[0]);
}

static void merge_finish(sqlite3_context *context)
{
    struct histogram *merged = sqlite3_aggregate_context(context, 0);
    if (!merged || merged->count == 0)
        return;
    struct buf blob = {0};
    histogram_encode(merged, &blob);
    histogram_release(merged);
    sqlite3_result_blob64(context, blob.data, blob.length, mem_free);
}

static int64_t value_at(const struct histogram *histogram, int64_t rank)
{
    if (rank == 0)
        return histogram->least;
    if (rank >= histogram->count - 1)
        return histogram->greatest;
    size_t i = 0;
    for (; rank >= histogram->counts.items[i]; i++)
        rank -= histogram->counts.items[i];
    return MIN(MAX(middle_of(histogram->first + i), histogram->least), histogram->greatest);
}

static void quantile(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct histogram histogram = {0};
    double q = sqlite3_value_double(argv[1]);
    if (q < 0 || q > 1)
        sqlite3_result_error(context, "histogram_quantile(): q must be from 0 to 1", -1);
    else if (!sql_is_null(argv[1]) && merge_value(&histogram, context, argv[0]))
        sqlite3_result_int64(
            context, value_at(&histogram, (int64_t)quantile_rank(q, (size_t)histogram.count)));
    histogram_release(&histogram);
}

static void count_above(sqlite3_context *context, int argc, sqlite3_value **argv)
{
    struct histogram histogram = {0};
    if (!sql_is_null(argv[1]) && merge_value(&histogram, context, argv[0])) {
        int64_t limit = sqlite3_value_int64(argv[1]), count = 0;
        for (size_t i = 0; i < histogram.counts.count; i++) {
            if (limit < 0 || histogram.first + i > bucket_of(limit))
                count += histogram.counts.items[i];
        }
        sqlite3_result_int64(context, count);
    }
    histogram_release(&histogram);
}

bool histogram_functions_register(sqlite3 *db)
{
    static const struct sql_function functions[] = {
        {"histogram_merge", 1, merge_step, merge_finish},
        {"histogram_quantile", 2, quantile},
        {"histogram_count_above", 2, count_above},
    };
    return sql_functions_add(db, functions, COUNT_OF(functions), NULL);
}
