/*
 * SQLite builds no automatic index on a virtual table, so a join would scan the
 * inner table once for each outer row. An index on every column would cost more
 * than reading the trace. So a column is scanned until the scans have cost about
 * what sorting it costs, and indexed from then on.
 *
 * Most scans look for the few values over a threshold. Knowing the largest value in
 * each block of rows lets all but the first such scan skip nearly everything.
 */
#include "sql/lookup.h"

#include <assert.h>

static_assert(MOST_COLUMNS < 64,
              "SQLite has a bit for each of the first 63 columns that a query reads");

enum { SCANS_PER_SORT = 24, SAMPLE_ROWS = 64, BLOCK_ROWS = 16 };

void lookup_init(struct lookup *lookup, struct model *model, const struct table *table)
{
    *lookup =
        (struct lookup){model, table, mem_zeroed(table->column_count, sizeof(struct column_index))};
    if (table->has_key)
        lookup->indexes[0].state = INDEX_READY;
}

void lookup_release(struct lookup *lookup)
{
    for (size_t i = 0; i < lookup->table->column_count; i++) {
        mem_free(lookup->indexes[i].order);
        mem_free(lookup->indexes[i].block_most);
    }
    mem_free(lookup->indexes);
}

void lookup_will_read(struct lookup *lookup, uint64_t columns)
{
    for (size_t i = 0; i < lookup->table->column_count; i++) {
        if (columns >> i & 1 && lookup->table->columns[i].fill)
            lookup->table->columns[i].fill(lookup->model);
    }
}

/* The chance that two rows drawn at random are equal. */
static double sample_match_share(const struct lookup *lookup, size_t column)
{
    int64_t values[SAMPLE_ROWS];
    size_t count = MIN(lookup_row_count(lookup), SAMPLE_ROWS);
    size_t equal_pairs = 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = lookup_value(lookup, column, i * lookup_row_count(lookup) / count);
        for (size_t j = 0; j < i; j++)
            equal_pairs += values[i] == values[j] && values[i] != NULL_INT;
    }
    double one_row = 1 / (double)MAX(lookup_row_count(lookup), 1);
    return equal_pairs ? 2 * (double)equal_pairs / (double)(count * (count - 1)) : one_row;
}

double lookup_match_share(struct lookup *lookup, size_t column)
{
    struct column_index *index = &lookup->indexes[column];
    if (index->match_share == 0)
        index->match_share = sample_match_share(lookup, column);
    return index->match_share;
}

static bool is_sorted(const struct lookup *lookup, size_t column)
{
    int64_t previous = NULL_INT;
    for (size_t row = 0, count = lookup_row_count(lookup); row < count; row++) {
        int64_t value = lookup_value(lookup, column, row);
        if (value < previous)
            return false;
        previous = value;
    }
    return true;
}

/* The sort is stable, so the column that counts most goes last. */
struct keyed *lookup_sort(const struct lookup *lookup, const size_t *columns, size_t column_count)
{
    size_t count = lookup_row_count(lookup);
    struct keyed *sorted = mem_resize(NULL, count, sizeof *sorted);
    for (size_t row = 0; row < count; row++)
        sorted[row].value = row;
    for (size_t i = column_count; i-- > 0;) {
        for (size_t at = 0; at < count; at++)
            sorted[at].key = lookup_value(lookup, columns[i], (size_t)sorted[at].value);
        sort_keyed(sorted, count);
    }
    return sorted;
}

static uint32_t *sort_by(const struct lookup *lookup, size_t column)
{
    size_t count = lookup_row_count(lookup);
    struct keyed *sorted = lookup_sort(lookup, &column, 1);
    uint32_t *order = mem_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)sorted[i].value;
    mem_free(sorted);
    return order;
}

static bool has_index(struct lookup *lookup, size_t column)
{
    struct column_index *index = &lookup->indexes[column];
    if (index->state == INDEX_UNTRIED)
        index->state = is_sorted(lookup, column) ? INDEX_READY : INDEX_ABSENT;
    if (index->state == INDEX_ABSENT &&
        index->rows_walked > SCANS_PER_SORT * lookup_row_count(lookup)) {
        index->order = sort_by(lookup, column);
        index->state = INDEX_READY;
    }
    return index->state == INDEX_READY;
}

/* How many rows of an indexed column are under `value`, or with `inclusive` at most that. */
static size_t rank_of(const struct lookup *lookup, size_t column, int64_t value, bool inclusive)
{
    const uint32_t *order = lookup->indexes[column].order;
    size_t low = 0;
    for (size_t high = lookup_row_count(lookup); low < high;) {
        size_t middle = low + (high - low) / 2;
        int64_t found = lookup_value(lookup, column, order ? order[middle] : middle);
        if (found < value || (inclusive && found == value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void scan_narrow(struct scan *scan, struct range range)
{
    for (struct range *old = scan->ranges; old < scan->ranges + scan->range_count; old++) {
        if (old->column == range.column) {
            old->least = MAX(old->least, range.least);
            old->most = MIN(old->most, range.most);
            return;
        }
    }
    scan->ranges[scan->range_count++] = range;
}

static void use_index_if_narrower(struct scan *scan, struct lookup *lookup, struct range range)
{
    if (range.least > range.most) {
        scan->end = scan->next;
        return;
    }
    if (scan->end - scan->next <= 1 || !has_index(lookup, range.column))
        return;
    size_t first, end;
    if (lookup->table->has_key && range.column == 0 && range.least == range.most) {
        const char *rows = table_rows(lookup->table, lookup->model)->items;
        const char *found = table_find(lookup->table, lookup->model, range.least);
        first = found ? (size_t)(found - rows) / lookup->table->row_size : 0;
        end = first + (found != NULL);
    } else {
        first = rank_of(lookup, range.column, range.least, false);
        end = MAX(rank_of(lookup, range.column, range.most, true), first);
    }
    if (end - first < scan->end - scan->next) {
        scan->order = lookup->indexes[range.column].order;
        scan->next = first;
        scan->end = end;
    }
}

/* For a column of int64_t, as all times and durations are. */
static int64_t *find_block_maxima(const struct lookup *lookup, size_t column)
{
    size_t count = lookup_row_count(lookup);
    size_t row_size = lookup->table->row_size;
    size_t offset = lookup->table->columns[column].offset;
    const char *rows = table_rows(lookup->table, lookup->model)->items;
    int64_t *maxima = mem_resize(NULL, count / BLOCK_ROWS + 1, sizeof *maxima);
    for (size_t first = 0; first < count; first += BLOCK_ROWS) {
        int64_t most = NULL_INT;
        for (size_t row = first, end = MIN(first + BLOCK_ROWS, count); row < end; row++) {
            int64_t value = *(const int64_t *)(rows + row * row_size + offset);
            most = MAX(most, value);
        }
        maxima[first / BLOCK_ROWS] = most;
    }
    return maxima;
}

static void skip_blocks_if_threshold(struct scan *scan, struct lookup *lookup, struct range range)
{
    struct column_index *index = &lookup->indexes[range.column];
    if (scan->order || range.most != INT64_MAX || range.least <= 0 ||
        index->state != INDEX_ABSENT ||
        lookup->table->columns[range.column].storage != STORED_INT64)
        return;
    if (!index->block_most)
        index->block_most = find_block_maxima(lookup, range.column);
    scan->block_most = index->block_most;
    scan->least = range.least;
}

void scan_start(struct scan *scan, struct lookup *lookup)
{
    scan->end = lookup_row_count(lookup);
    for (size_t i = 0; i < scan->range_count; i++)
        use_index_if_narrower(scan, lookup, scan->ranges[i]);
    for (size_t i = 0; i < scan->range_count; i++) {
        skip_blocks_if_threshold(scan, lookup, scan->ranges[i]);
        lookup->indexes[scan->ranges[i].column].rows_walked += scan->end - scan->next;
    }
}

static bool row_matches(const struct scan *scan, const struct column *columns, const void *row)
{
    for (const struct range *range = scan->ranges; range < scan->ranges + scan->range_count;
         range++) {
        int64_t value = column_get(&columns[range->column], row);
        if (value < range->least || value > range->most)
            return false;
    }
    return true;
}

bool scan_next(struct scan *scan, const struct lookup *lookup)
{
    const struct table *table = lookup->table;
    const char *rows = table_rows(table, lookup->model)->items;
    for (size_t at = scan->next, end = scan->end; at < end; at++) {
        if (scan->block_most && scan->block_most[at / BLOCK_ROWS] < scan->least) {
            at |= BLOCK_ROWS - 1;
            continue;
        }
        size_t row = scan->order ? scan->order[at] : at;
        if (row_matches(scan, table->columns, rows + row * table->row_size)) {
            scan->row = row;
            scan->next = at + 1;
            return true;
        }
    }
    return false;
}
