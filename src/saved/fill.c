/*
 * Each tree is cut into runs of a fixed number of rows. Threads encode runs side by side, and take
 * turns to write them, in order. So the file is the same however many threads there are. An index
 * is sorted while the one before it is written.
 */
#include "saved/fill.h"

#include "containers/map.h"
#include "saved/btree.h"
#include "sql/lookup.h"
#include "text/text.h"
#include "threads/milestone.h"
#include "threads/parallel.h"

#include <assert.h>
#include <string.h>

static_assert((int)MOST_COLUMNS < (int)MAX_RECORD_VALUES,
              "a record must hold every column, and a rowid");

enum {
    RUN_ROWS = 16 << 10,
    BATCH_ROWS = 32,      /* that are read a column at a time */
    MOST_HELD_PAGES = 448 /* a run of long texts waits for its turn at this many */
};

struct tree {
    struct btree *btree;
    struct lookup source;                            /* without a table for `spawn_locs` */
    size_t columns[MAX_RECORD_VALUES], column_count; /* of an index */
    const char *name;
    bool is_index, is_partial, is_left_empty;
    bool counts_from_one; /* its rowids are 1, 2, 3..., so an index need not visit the rows */
    struct milestone is_sorted;
    struct keyed *sorted;
    size_t first, end; /* of the rows, or of `sorted`, that it holds */
};

struct job {
    enum { FILL_LAZY_COLUMNS, SORT, WRITE_RUN } kind;
    struct tree *tree;
    size_t run, turn;
};

struct filling {
    struct model *model;
    struct page_file file;
    VEC(struct tree) trees;
    VEC(struct job) jobs;
    struct milestone has_texts, turns; /* a turn may write once `turns` is past it */
    _Atomic(const struct table *) misordered;
};

static void fill_lazy_columns(struct filling *filling)
{
    VEC_EACH (tree, filling->trees) {
        if (tree->source.table && !tree->is_index)
            lookup_will_read(&tree->source, UINT64_MAX);
    }
    milestone_reach(&filling->has_texts, 1, true);
}

static int64_t rowid_of(const struct lookup *source, size_t row)
{
    return source->table->has_key ? lookup_value(source, 0, row) : (int64_t)row + 1;
}

static bool is_stored_as_text(const struct table *table, const struct column *column)
{
    return column_is_text(column) &&
           !(table == &tables[TABLE_polls] && text_equal(column->name, "spawn_loc"));
}

/* Texts cannot be sorted here, and a long text would overflow. Labels are a few bytes each. */
static bool can_fill_index(const struct tree *tree)
{
    const struct table *table = tree->source.table;
    size_t text_bytes = 0;
    for (size_t i = 0; i < tree->column_count; i++) {
        const struct column *column = &table->columns[tree->columns[i]];
        if (!is_stored_as_text(table, column))
            continue;
        if (i == 0)
            return false;
        size_t longest = 0;
        for (size_t at = 0; column->labels && column->labels[at]; at++)
            longest = MAX(longest, strlen(column->labels[at]));
        for (size_t row = 0; !column->labels && row < tree->end; row++) {
            int64_t code = lookup_value(&tree->source, tree->columns[i], row);
            if (code != NULL_INT)
                longest = MAX(longest, strings_length(&tree->source.model->strings, (str_id)code));
        }
        text_bytes += longest;
    }
    return text_bytes <= MOST_ENTRY_TEXT;
}

/* The rows are already sorted by their key, so the key and later columns need no sorting. */
static void sort_index(struct filling *filling, struct tree *tree)
{
    const struct lookup *source = &tree->source;
    size_t count = 0;
    while (count < tree->column_count && !(source->table->has_key && tree->columns[count] == 0))
        count++;
    if (tree->end > 0 && !column_is_text(&source->table->columns[tree->columns[0]])) {
        tree->sorted = lookup_sort(source, tree->columns, count);
        tree->counts_from_one =
            rowid_of(source, 0) == 1 && rowid_of(source, tree->end - 1) == (int64_t)tree->end;
    }
    milestone_wait(&filling->has_texts, 0);
    tree->is_left_empty = !can_fill_index(tree);
    if (tree->is_left_empty)
        tree->end = 0;
    while (tree->is_partial && tree->first < tree->end && tree->sorted[tree->first].key == NULL_INT)
        tree->first++;
    milestone_reach(&tree->is_sorted, 1, true);
}

/* Some rows, and their values row by row. */
struct batch {
    const void *rows[BATCH_ROWS];
    size_t count, width;
    struct record_value values[BATCH_ROWS * MAX_RECORD_VALUES];
};

static void read_column(struct batch *batch, size_t at, const struct lookup *source, size_t index)
{
    const struct column column = source->table->columns[index];
    struct record_value *values = batch->values + at;
    size_t count = batch->count, width = batch->width;
    for (size_t i = 0; i < count; i++)
        values[i * width] = (struct record_value){cell_get(source->model, &column, batch->rows[i])};
    if (!is_stored_as_text(source->table, &column))
        return;
    for (struct record_value *value = values; count-- > 0; value += width) {
        if (value->integer != NULL_INT)
            value->text = column_text(&column, source->model, value->integer);
    }
}

/* Prefetches the row, so that it is in the cache by the next batch. */
static void fetch_row(const struct lookup *source, size_t row)
{
    const char *bytes = table_row(source->table, source->model, row);
    prefetch(bytes, 0, source->table->row_size);
    prefetch(bytes, source->table->row_size - 1, 1);
}

static void add_rows(struct filling *filling, struct leaves *leaves, const struct lookup *source,
                     size_t first, size_t count)
{
    const struct table *table = source->table;
    struct batch batch;
    batch.count = count;
    batch.width = table->column_count;
    for (size_t i = 0; i < count; i++)
        batch.rows[i] = table_row(table, source->model, first + i);
    for (size_t i = 0; i < batch.width; i++)
        read_column(&batch, i, source, i);
    int64_t previous = first ? rowid_of(source, first - 1) : NULL_INT;
    for (size_t i = 0; i < count; i++) {
        struct record_value *row = batch.values + i * batch.width;
        int64_t rowid = rowid_of(source, first + i);
        if (table->has_key)
            row[0].integer = NULL_INT; /* the key is stored only as the rowid */
        if (rowid <= previous)
            filling->misordered = table;
        if (first + i + BATCH_ROWS < lookup_row_count(source))
            fetch_row(source, first + i + BATCH_ROWS);
        leaves_add_row(leaves, rowid, row, batch.width);
        previous = rowid;
    }
}

static void add_entries(struct leaves *leaves, const struct tree *tree, size_t first, size_t count,
                        bool ends_run)
{
    const struct keyed *sorted = tree->sorted + first;
    const struct lookup *source = &tree->source;
    struct batch batch;
    batch.count = count;
    batch.width = tree->column_count + 1;
    for (size_t i = 0; i < count; i++) {
        size_t row = (size_t)sorted[i].value;
        batch.rows[i] = table_row(source->table, source->model, row);
        batch.values[i * batch.width] = (struct record_value){sorted[i].key};
        batch.values[i * batch.width + tree->column_count] =
            (struct record_value){tree->counts_from_one ? (int64_t)row + 1 : rowid_of(source, row)};
    }
    for (size_t i = 1; i < tree->column_count; i++)
        read_column(&batch, i, source, tree->columns[i]);
    for (size_t i = 0; i < count - ends_run; i++) {
        if (tree->column_count > 1 && first + i + BATCH_ROWS < tree->end)
            fetch_row(source, (size_t)sorted[i + BATCH_ROWS].value);
        leaves_add_entry(leaves, batch.values + i * batch.width, batch.width);
    }
    if (ends_run)
        leaves_end_with_entry(leaves, batch.values + (count - 1) * batch.width, batch.width);
}

static void add_spawn_locs(struct leaves *leaves, const struct model *model)
{
    struct map seen = {0};
    keyed_vec ids = {0};
    VEC_EACH (poll, model->polls) {
        if (poll->spawn_loc && !map_get(&seen, poll->spawn_loc)) {
            map_put(&seen, poll->spawn_loc, 1);
            VEC_PUSH(ids, poll->spawn_loc);
        }
    }
    sort_keyed(ids.items, ids.count);
    VEC_EACH (id, ids) {
        struct record_value values[] = {{NULL_INT}, {.text = model_text(model, (str_id)id->key)}};
        leaves_add_row(leaves, id->key, values, COUNT_OF(values));
    }
    VEC_RELEASE(ids);
    map_release(&seen);
}

static void wait_for_turn(struct filling *filling, const struct job *job)
{
    milestone_wait(&filling->turns, job->turn);
}

static void encode_run(struct filling *filling, const struct job *job, struct leaves *leaves,
                       size_t first, size_t end)
{
    const struct tree *tree = job->tree;
    if (!tree->source.table) {
        add_spawn_locs(leaves, filling->model);
        return;
    }
    for (size_t count; first < end; first += count) {
        count = MIN(end - first, BATCH_ROWS);
        if (tree->is_index)
            add_entries(leaves, tree, first, count, first + count == end && end < tree->end);
        else
            add_rows(filling, leaves, &tree->source, first, count);
        if (leaves_full_pages(leaves) > MOST_HELD_PAGES) {
            wait_for_turn(filling, job);
            btree_take(tree->btree, leaves);
        }
    }
    if (!tree->is_index && end < tree->end)
        leaves_end(leaves);
}

/* An index may end before its last runs, which then only pass on the turn. */
static void write_run(struct filling *filling, const struct job *job)
{
    struct tree *tree = job->tree;
    milestone_wait(tree->is_index ? &tree->is_sorted : &filling->has_texts, 0);
    size_t first = tree->first + job->run * RUN_ROWS, end = MIN(first + RUN_ROWS, tree->end);
    struct leaves *leaves = leaves_new(&filling->file, tree->is_index);
    encode_run(filling, job, leaves, first, end);
    wait_for_turn(filling, job);
    if (end < tree->end) {
        btree_take(tree->btree, leaves);
    } else if (first < end || job->run == 0) {
        btree_finish(tree->btree, leaves);
        mem_free(tree->sorted);
    }
    milestone_reach(&filling->turns, job->turn + 2, false);
    leaves_free(leaves);
}

static void run_job(void *context, size_t index)
{
    struct filling *filling = context;
    const struct job *job = &filling->jobs.items[index];
    if (job->kind == FILL_LAZY_COLUMNS)
        fill_lazy_columns(filling);
    else if (job->kind == SORT)
        sort_index(filling, job->tree);
    else
        write_run(filling, job);
}

static void find_columns(struct tree *tree, const char *names)
{
    const struct table *table = tree->source.table;
    while (*names) {
        size_t length = strcspn(names, " ");
        char *name = mem_copy_text(names, length);
        const struct column *column =
            table_column(table, text_equal(name, "spawn_loc_id") ? "spawn_loc" : name);
        tree->columns[tree->column_count++] = (size_t)(column - table->columns);
        mem_free(name);
        names += length + (names[length] == ' ');
    }
}

static void start_tree(struct filling *filling, struct tree *tree, const struct grid *trees,
                       size_t row)
{
    const char *columns = grid_get(trees, row, "columns").text;
    tree->name = grid_get(trees, row, "name").text;
    tree->is_index = columns != NULL;
    tree->is_partial = grid_get(trees, row, "is_partial").integer;
    tree->btree = btree_new(&filling->file, (uint32_t)grid_get(trees, row, "rootpage").integer,
                            tree->is_index);
    milestone_init(&tree->is_sorted, 0);
    EACH_TABLE (table) {
        if (!text_equal(table->name, grid_get(trees, row, "source").text))
            continue;
        lookup_init(&tree->source, filling->model, table);
        find_columns(tree, columns ? columns : "");
        tree->end = lookup_row_count(&tree->source);
    }
}

static void plan_next_sort(struct filling *filling, size_t from)
{
    VEC_EACH_FROM (tree, filling->trees, from) {
        if (tree->is_index) {
            VEC_PUSH(filling->jobs, SORT, tree);
            return;
        }
    }
}

static void plan_jobs(struct filling *filling)
{
    VEC_PUSH(filling->jobs, FILL_LAZY_COLUMNS);
    plan_next_sort(filling, 0);
    size_t turn = 0;
    VEC_EACH (tree, filling->trees) {
        if (tree->is_index)
            plan_next_sort(filling, (size_t)(tree - filling->trees.items) + 1);
        for (size_t run = 0; run == 0 || run * RUN_ROWS < tree->end; run++)
            VEC_PUSH(filling->jobs, WRITE_RUN, tree, run, turn++);
    }
}

static void filling_release(struct filling *filling)
{
    VEC_EACH (tree, filling->trees) {
        if (tree->source.table)
            lookup_release(&tree->source);
        milestone_release(&tree->is_sorted);
    }
    VEC_RELEASE(filling->trees);
    VEC_RELEASE(filling->jobs);
    milestone_release(&filling->has_texts);
    milestone_release(&filling->turns);
}

bool fill_trees(const char *path, struct model *model, const struct grid *trees, struct buf *rest,
                struct error *err)
{
    struct filling filling = {model};
    if (!page_file_open(&filling.file, path, err))
        return false;
    milestone_init(&filling.has_texts, 0);
    milestone_init(&filling.turns, 1);
    VEC_EXTEND(filling.trees, grid_rows(trees));
    for (size_t row = 0; row < grid_rows(trees); row++)
        start_tree(&filling, &filling.trees.items[row], trees, row);
    plan_jobs(&filling);
    run_each(run_job, filling.jobs.count, &filling);
    VEC_EACH (tree, filling.trees) {
        if (tree->is_left_empty)
            buf_printf(rest, "REINDEX %s;", tree->name);
    }
    filling_release(&filling);
    const struct table *misordered = filling.misordered;
    return page_file_close(&filling.file, err) &&
           (!misordered ||
            FAIL(err, STATUS_IO, "the ids of %s are out of order", misordered->name));
}
