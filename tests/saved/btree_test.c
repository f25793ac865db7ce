/* Pages that t9 writes, as SQLite reads them. */
#include "saved/btree.h"
#include "support/test.h"

#include <unistd.h>

enum { TABLE_ROOT = 2, INDEX_ROOT = 3 };

static const char *shell(const char *statements)
{
    return sqlite_shell("t.db", statements);
}

static void create_database(void)
{
    remove("t.db");
    shell(textf("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;"
                " CREATE TABLE t (number, text); CREATE INDEX by_number ON t (number)",
                BTREE_PAGE_SIZE));
}

/* Each row's rowid is its number. The numbers must rise. A run of leaves ends every 5,000 rows. */
static void fill(size_t count, int64_t (*number)(size_t row), size_t (*text_length)(size_t row))
{
    struct page_file file;
    struct error err;
    assert_true(page_file_open(&file, "t.db", &err));
    struct btree *table = btree_new(&file, TABLE_ROOT, false);
    struct btree *index = btree_new(&file, INDEX_ROOT, true);
    struct leaves *rows = leaves_new(&file, false), *entries = leaves_new(&file, true);
    struct buf *text = new_buf();
    for (size_t row = 0; row < count; row++) {
        buf_truncate(text, 0);
        for (size_t i = 0; i < text_length(row); i++)
            buf_add_char(text, (char)('0' + i % 7));
        leaves_add_row(rows, number(row),
                       (struct record_value[]){{number(row)}, {.text = buf_string(text)}}, 2);
        bool ends_run = row % 5000 == 4999 && row + 1 < count;
        (ends_run ? leaves_end_with_entry : leaves_add_entry)(
            entries, (struct record_value[]){{number(row)}, {number(row)}}, 2);
        if (ends_run)
            leaves_end(rows);
        if (row % 700 == 0) {
            btree_take(table, rows);
            btree_take(index, entries);
        }
    }
    btree_finish(table, rows);
    btree_finish(index, entries);
    leaves_free(rows);
    leaves_free(entries);
    assert_true(page_file_close(&file, &err));
}

static int64_t counting(size_t row)
{
    return (int64_t)row;
}

static size_t empty(size_t row)
{
    return 0;
}

static size_t growing(size_t row)
{
    return row;
}

static size_t page_filling(size_t row)
{
    return 3000;
}

#define COUNT_RIGHT_TEXTS                                                                          \
    "SELECT count(*) FROM t NOT INDEXED"                                                           \
    " WHERE text = substr(replace(hex(zeroblob(2000)), '00', '0123456'), 1, number)"

TEST(trees_of_one_to_three_levels_are_sound)
{
    static const size_t counts[] = {0, 1, 1000, 5001, 300000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        create_database();
        fill(counts[i], counting, empty);
        assert_text(shell("PRAGMA integrity_check; SELECT count(*) FROM t"),
                    textf("ok\n%zu\n", counts[i]));
    }
}

/* With a row to a leaf, an interior page fills at about 525 rows, and an index's leaf at 430. */
LONG_TEST(a_tree_may_end_just_where_a_page_fills)
{
    for (size_t count = 410; count < 540; count++) {
        create_database();
        fill(count, counting, page_filling);
        assert_text(shell("PRAGMA integrity_check; SELECT count(*) FROM t"),
                    textf("ok\n%zu\n", count));
    }
}

TEST(text_of_any_length_reads_back)
{
    create_database();
    fill(9000, counting, growing);
    assert_text(shell("PRAGMA integrity_check;" COUNT_RIGHT_TEXTS), "ok\n9000\n");
}

/* The last integer of each size in bits and the first of the next, from the most negative up. */
static int64_t boundary(size_t row)
{
    enum { EACH_SIGN = 122 };
    size_t from_zero = row < EACH_SIGN ? EACH_SIGN - 1 - row : row - EACH_SIGN;
    int64_t magnitude = (INT64_C(4) << from_zero / 2) - 1 + (int64_t)(from_zero % 2);
    return row < EACH_SIGN ? ~magnitude : magnitude;
}

TEST(integers_of_any_size_read_back)
{
    struct buf *expected = new_buf();
    buf_add_string(expected, "ok\n");
    for (size_t row = 0; row < 244; row++)
        buf_printf(expected, "%lld|%lld\n", (long long)boundary(row), (long long)boundary(row));
    create_database();
    fill(244, boundary, empty);
    assert_text(shell("PRAGMA integrity_check; SELECT rowid, number FROM t NOT INDEXED"),
                expected->data);
}

/* The file starts with a hole, which is cheap, but which the integrity check would object to. */
TEST(the_page_that_sqlite_locks_at_one_gibibyte_is_left_out)
{
    for (off_t pages_before = 3000; pages_before < 3003; pages_before++) {
        create_database();
        assert_int_equal(truncate("t.db", (1 << 30) - pages_before * BTREE_PAGE_SIZE), 0);
        fill(5000, counting, growing);
        assert_text(shell(COUNT_RIGHT_TEXTS), "5000\n");
    }
}
