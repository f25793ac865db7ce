/*
 * SQLite builds no automatic index on a virtual table, so a join would scan the
 * inner table once for each outer row. An index on every column would cost more
 * than reading the trace. So a column is scanned until the scans have cost about
 * what sorting it costs, and indexed from then on.
 *
 * Most scans look for the few values over a threshold. Knowing the largest value in
 * each block of rows lets all but the first such scan skip nearly everything.
 *
 * A join by time looks for the rows that begin by one instant and reach another, often
 * on one worker or task. Either bound alone leaves half the table. So its index orders
 * the rows by group and beginning, and skips the blocks in which none reaches far enough.
 */
#include "sql/lookup.h"

#include "text/text.h"
#include "text/units.h"

#include <assert.h>

static_assert(MOST_COLUMNS + 1 < 64,
              "SQLite has a bit for each of the first 63 columns that a query reads");

enum { SCANS_PER_SORT = 24, SAMPLE_ROWS = 64 };

static bool is_instant(const struct column *column)
{
    return name_is_instant(column->name) || text_equal(column->name, "spawn_ns") ||
           text_equal(column->name, "freed_ns");
}

void lookup_init(struct lookup *lookup, struct model *model, const struct table *table)
{
    *lookup = (struct lookup){model, table};
    lookup->indexes = mem_zeroed(table->column_count + 1, sizeof *lookup->indexes);
    lookup_forget_rows(lookup);
    for (size_t i = 0; i < table->column_count; i++)
        lookup->instants |= (uint64_t)is_instant(&table->columns[i]) << i;
    struct stretch_columns stretch = {table_column(table, "start_ns"),
                                      table_column(table, "dur_ns")};
    if (stretch.start && stretch.length) {
        lookup->stretch = stretch;
        lookup->instants |= UINT64_C(1) << table->column_count;
    }
}

void lookup_forget_rows(struct lookup *lookup)
{
    for (size_t i = 0; i <= lookup->table->column_count; i++) {
        mem_free(lookup->indexes[i].order);
        maxima_release(&lookup->indexes[i].maxima);
        lookup->indexes[i] = (struct column_index){0};
    }
    if (lookup->table->has_key)
        lookup->indexes[0].state = INDEX_READY;
    VEC_EACH (index, lookup->time_indexes) {
        mem_free(index->order);
        maxima_release(&index->maxima);
    }
    VEC_RELEASE(lookup->time_indexes);
}

void lookup_release(struct lookup *lookup)
{
    lookup_forget_rows(lookup);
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

/* Like lookup_value(), but prefetches for a caller that reads the rows in table order. */
static inline int64_t scanned_value(const struct lookup *lookup, size_t column, size_t row)
{
    enum { ROWS_AHEAD = 64 };
    const struct column *read =
        lookup_is_end(lookup, column) ? lookup->stretch.length : &lookup->table->columns[column];
    prefetch(table_row(lookup->table, lookup->model, row),
             ROWS_AHEAD * lookup->table->row_size + read->offset, 1);
    return lookup_value(lookup, column, row);
}

static bool is_sorted(const struct lookup *lookup, size_t column)
{
    int64_t previous = NULL_INT;
    for (size_t row = 0, count = lookup_row_count(lookup); row < count; row++) {
        int64_t value = scanned_value(lookup, column, row);
        if (value < previous)
            return false;
        previous = value;
    }
    return true;
}

/* The sort is stable, so the most significant column is sorted last. */
struct keyed *lookup_sort(const struct lookup *lookup, const size_t *columns, size_t column_count)
{
    size_t count = lookup_row_count(lookup);
    struct keyed *sorted = mem_resize(NULL, count, sizeof *sorted);
    for (size_t i = column_count; i-- > 0;) {
        for (size_t at = 0; at < count; at++) {
            size_t row = i == column_count - 1 ? at : (size_t)sorted[at].value;
            sorted[at] = (struct keyed){lookup_value(lookup, columns[i], row), row};
        }
        sort_keyed(sorted, count);
    }
    return sorted;
}

static uint32_t *sort_by(const struct lookup *lookup, const size_t *columns, size_t column_count)
{
    size_t count = lookup_row_count(lookup);
    struct keyed *sorted = lookup_sort(lookup, columns, column_count);
    uint32_t *order = mem_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)sorted[i].value;
    mem_free(sorted);
    return order;
}

/* Most queries filter by process. With only one process, checking that column's order is wasted. */
static bool names_only_process(const struct lookup *lookup, size_t column)
{
    return lookup->model->processes.count == 1 && !lookup_is_end(lookup, column) &&
           lookup->table->columns[column].target == &tables[TABLE_processes];
}

static bool has_index(struct lookup *lookup, size_t column)
{
    struct column_index *index = &lookup->indexes[column];
    if (index->state == INDEX_UNTRIED)
        index->state = is_sorted(lookup, column) ? INDEX_READY : INDEX_ABSENT;
    if (index->state == INDEX_ABSENT &&
        index->rows_walked > SCANS_PER_SORT * lookup_row_count(lookup)) {
        index->order = sort_by(lookup, &column, 1);
        index->state = INDEX_READY;
    }
    return index->state == INDEX_READY;
}

/* Positions in an order of the rows. */
struct part {
    size_t first, end;
};

/* Returns the first position whose value is > `value` if `inclusive`, and otherwise >= `value`. */
static size_t rank_of(const struct lookup *lookup, const uint32_t *order, struct part part,
                      size_t column, int64_t value, bool inclusive)
{
    while (part.first < part.end) {
        size_t middle = part.first + (part.end - part.first) / 2;
        int64_t found = lookup_value(lookup, column, order ? order[middle] : middle);
        if (found < value || (inclusive && found == value))
            part.first = middle + 1;
        else
            part.end = middle;
    }
    return part.first;
}

/* Within the part, the order must be that of the range's column. */
static struct part narrow_part(const struct lookup *lookup, const uint32_t *order, struct part part,
                               struct range range)
{
    part.first = rank_of(lookup, order, part, range.column, range.least, false);
    part.end = rank_of(lookup, order, part, range.column, range.most, true);
    return part;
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
    if (scan->end - scan->next <= 1 || names_only_process(lookup, range.column) ||
        !has_index(lookup, range.column))
        return;
    const uint32_t *order = lookup->indexes[range.column].order;
    struct part part =
        narrow_part(lookup, order, (struct part){0, lookup_row_count(lookup)}, range);
    if (part.end - part.first < scan->end - scan->next) {
        scan->order = order;
        scan->next = part.first;
        scan->end = part.end;
    }
}

static void find_maxima(struct maxima *maxima, const struct lookup *lookup, size_t column,
                        const uint32_t *order)
{
    size_t count = lookup_row_count(lookup);
    int64_t *blocks = maxima_start(maxima, count);
    for (size_t first = 0; first < count; first += MAXIMA_BLOCK) {
        int64_t most = NULL_INT;
        for (size_t at = first, end = MIN(first + MAXIMA_BLOCK, count); at < end; at++) {
            int64_t value =
                order ? lookup_value(lookup, column, order[at]) : scanned_value(lookup, column, at);
            most = MAX(most, value);
        }
        blocks[first / MAXIMA_BLOCK] = most;
    }
    maxima_finish(maxima);
}

static bool is_duration(const struct lookup *lookup, size_t column)
{
    const struct column *declared = &lookup->table->columns[column];
    return !lookup_is_end(lookup, column) && !lookup_is_instant(lookup, column) &&
           declared->storage == STORED_INT64 && !declared->fill &&
           unit_of_name(declared->name) == UNIT_NS;
}

/* Does all duration columns in one pass, since the pass is the cost and a report needs most. */
static void find_maxima_of_durations(struct lookup *lookup)
{
    size_t count = lookup_row_count(lookup), size = lookup->table->row_size;
    const char *rows = table_rows(lookup->table, lookup->model)->items;
    VEC(struct duration {
        struct maxima *maxima;
        size_t offset;
        int64_t *blocks;
    }) durations = {0};
    for (size_t i = 0; i < lookup->table->column_count; i++) {
        struct maxima *maxima = &lookup->indexes[i].maxima;
        if (is_duration(lookup, i))
            VEC_PUSH(durations, maxima, lookup->table->columns[i].offset,
                     maxima_start(maxima, count));
    }
    for (size_t first = 0; first < count; first += MAXIMA_BLOCK) {
        prefetch(rows + first * size, 4 * size * MAXIMA_BLOCK, size * MAXIMA_BLOCK);
        VEC_EACH (duration, durations) {
            int64_t most = NULL_INT;
            for (size_t row = first; row < MIN(first + MAXIMA_BLOCK, count); row++)
                most = MAX(most, *(const int64_t *)(rows + row * size + duration->offset));
            duration->blocks[first / MAXIMA_BLOCK] = most;
        }
    }
    VEC_EACH (duration, durations)
        maxima_finish(duration->maxima);
    VEC_RELEASE(durations);
}

static void skip_blocks_if_threshold(struct scan *scan, struct lookup *lookup, struct range range)
{
    struct column_index *index = &lookup->indexes[range.column];
    if (scan->order || range.most != INT64_MAX || range.least <= 0 || index->state != INDEX_ABSENT)
        return;
    if (!index->maxima.level_count && is_duration(lookup, range.column))
        find_maxima_of_durations(lookup);
    else if (!index->maxima.level_count)
        find_maxima(&index->maxima, lookup, range.column, NULL);
    scan->maxima = index->maxima;
    scan->least = range.least;
}

/* The ranges of a scan that a time index serves. */
struct time_ranges {
    struct range group, begin, reach;
};

static struct time_ranges find_time_ranges(const struct scan *scan, struct lookup *lookup)
{
    struct time_ranges found = {{NO_COLUMN}, {NO_COLUMN}, {NO_COLUMN}};
    for (const struct range *range = scan->ranges; range < scan->ranges + scan->range_count;
         range++) {
        if (lookup_is_instant(lookup, range->column)) {
            /* Tables list a row's beginning before its end. */
            found.reach = range->column < found.begin.column ? found.begin : *range;
            found.begin = range->column < found.begin.column ? *range : found.begin;
        } else if (range->least == range->most && !names_only_process(lookup, range->column) &&
                   (found.group.column == NO_COLUMN ||
                    lookup_match_share(lookup, range->column) <
                        lookup_match_share(lookup, found.group.column))) {
            found.group = *range;
        }
    }
    return found;
}

/* Returns NULL if a one-column index does as well. The result is valid until the next call. */
static struct time_index *find_time_index(struct lookup *lookup, struct time_ranges ranges,
                                          bool needs_order)
{
    size_t group = ranges.group.column, begin = ranges.begin.column, reach = ranges.reach.column;
    if (begin == NO_COLUMN || (group == NO_COLUMN && reach == NO_COLUMN && !needs_order))
        return NULL;
    VEC_EACH (index, lookup->time_indexes) {
        if (index->group == group && index->begin == begin && index->reach == reach)
            return index;
    }
    VEC_PUSH(lookup->time_indexes, group, begin, reach);
    return VEC_LAST(lookup->time_indexes);
}

static void use_time_index(struct scan *scan, struct lookup *lookup, struct time_index *index,
                           struct time_ranges ranges)
{
    bool has_group = index->group != NO_COLUMN;
    if (!index->order) {
        index->order =
            sort_by(lookup, (size_t[]){index->group, index->begin} + !has_group, has_group ? 2 : 1);
        if (index->reach != NO_COLUMN)
            find_maxima(&index->maxima, lookup, index->reach, index->order);
    }
    struct part part = {0, lookup_row_count(lookup)};
    if (has_group)
        part = narrow_part(lookup, index->order, part, ranges.group);
    part = narrow_part(lookup, index->order, part, ranges.begin);
    scan->order = index->order;
    scan->next = part.first;
    scan->end = part.end;
    scan->maxima = index->maxima;
    scan->least = ranges.reach.least;
}

/* No length is negative, so an upper bound on a row's end also bounds its start. */
static void bound_start_by_end(struct scan *scan, const struct lookup *lookup)
{
    for (size_t i = 0; i < scan->range_count; i++) {
        struct range end = scan->ranges[i];
        if (lookup_is_end(lookup, end.column) && end.least != NULL_INT)
            scan_narrow(scan,
                        (struct range){(size_t)(lookup->stretch.start - lookup->table->columns),
                                       NULL_INT + 1, end.most});
    }
}

/* Most scans look up one key for a join. Returns true if the range leaves at most one row. */
static bool settle_by_range(struct scan *scan, const struct lookup *lookup, struct range range)
{
    if (!lookup->table->has_key || range.column != 0 || range.least != range.most)
        return range.least > range.most;
    const char *rows = table_rows(lookup->table, lookup->model)->items;
    const char *found = table_find(lookup->table, lookup->model, range.least);
    scan->next = found ? (size_t)(found - rows) / lookup->table->row_size : 0;
    scan->end = scan->next + (found != NULL);
    return true;
}

void scan_start(struct scan *scan, struct lookup *lookup)
{
    bound_start_by_end(scan, lookup);
    for (size_t i = 0; i < scan->range_count; i++) {
        if (settle_by_range(scan, lookup, scan->ranges[i]))
            return;
    }
    struct time_ranges ranges = find_time_ranges(scan, lookup);
    bool needs_order = scan->direction != IN_ANY_ORDER;
    struct time_index *index = find_time_index(lookup, ranges, needs_order);
    scan->end = lookup_row_count(lookup);
    if (index && (needs_order || index->rows_walked > SCANS_PER_SORT * scan->end)) {
        use_time_index(scan, lookup, index, ranges);
        return;
    }
    for (size_t i = 0; i < scan->range_count; i++)
        use_index_if_narrower(scan, lookup, scan->ranges[i]);
    for (size_t i = 0; i < scan->range_count; i++) {
        skip_blocks_if_threshold(scan, lookup, scan->ranges[i]);
        lookup->indexes[scan->ranges[i].column].rows_walked += scan->end - scan->next;
    }
    if (index)
        index->rows_walked += scan->end - scan->next;
}

static bool row_matches(const struct scan *scan, const struct lookup *lookup, size_t row)
{
    for (const struct range *range = scan->ranges; range < scan->ranges + scan->range_count;
         range++) {
        int64_t value = scan->order ? lookup_value(lookup, range->column, row)
                                    : scanned_value(lookup, range->column, row);
        if (value < range->least || value > range->most)
            return false;
    }
    return true;
}

bool scan_next(struct scan *scan, const struct lookup *lookup)
{
    bool goes_back = scan->direction == BACK_IN_TIME, skips = scan->maxima.level_count > 0;
    bool found = false;
    size_t next = scan->next, end = scan->end, row = 0, tried = 0;
    for (; !found && next < end; tried++) {
        if (skips && next % MAXIMA_BLOCK == 0 &&
            (next = maxima_skip(&scan->maxima, next, scan->least)) >= end)
            break;
        size_t at = goes_back ? --end : next++;
        row = scan->order ? scan->order[at] : at;
        found = row_matches(scan, lookup, row);
    }
    scan->row = row;
    scan->next = next;
    scan->end = end;
    scan->rows_tried += tried;
    return found;
}
