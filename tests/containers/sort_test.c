/* Stable sorting, merging and order statistics. */
#include "containers/id_map.h"
#include "containers/log.h"
#include "containers/ranks.h"
#include "containers/sort.h"
#include "support/test.h"

enum { MOST = 5000 };

enum shape { RANDOM, FEW_VALUES, ASCENDING, DESCENDING, RUNS, EQUAL, SHAPE_COUNT };

static const size_t sizes[] = {1, 2, 3, 17, 64, MOST};

static int64_t key_at(enum shape shape, size_t index)
{
    int64_t i = (int64_t)index;
    int64_t scrambled = (int64_t)((index + 1) * UINT64_C(0x9e3779b97f4a7c15));
    const int64_t keys[] = {scrambled, scrambled % 3, i, -i / 2, i % 100, 7};
    return keys[shape];
}

static void assert_sorts(enum shape shape, size_t count)
{
    struct keyed items[MOST];
    for (size_t i = 0; i < count; i++)
        items[i] = (struct keyed){key_at(shape, i), i};
    sort_keyed(items, count);
    for (size_t i = 0; i < count; i++) {
        assert_true(items[i].value < count && items[i].key == key_at(shape, items[i].value));
        assert_true(i == 0 || items[i - 1].key < items[i].key ||
                    (items[i - 1].key == items[i].key && items[i - 1].value < items[i].value));
    }
}

static void assert_selects(enum shape shape, size_t count, size_t rank)
{
    int64_t values[MOST] = {0};
    for (size_t i = 0; i < count; i++)
        values[i] = key_at(shape, i);
    select_rank(values, count, rank);
    size_t smaller = 0, no_larger = 0;
    for (size_t i = 0; i < count; i++) {
        smaller += key_at(shape, i) < values[rank];
        no_larger += key_at(shape, i) <= values[rank];
        assert_true(i >= rank || values[i] <= values[rank]);
    }
    assert_true(smaller <= rank && rank < no_larger);
}

TEST(sorting_is_stable_on_input_of_every_shape)
{
    for (enum shape shape = RANDOM; shape < SHAPE_COUNT; shape++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            assert_sorts(shape, sizes[i]);
    }
}

TEST(selecting_finds_what_sorting_would)
{
    for (enum shape shape = RANDOM; shape < SHAPE_COUNT; shape++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            for (size_t quarter = 0; quarter <= 4; quarter++)
                assert_selects(shape, sizes[i], (sizes[i] - 1) * quarter / 4);
        }
    }
}

TEST(rows_are_sorted_and_searched_by_a_field)
{
    keyed_vec rows = {0};
    const int64_t keys[] = {9, 5, 3, 5, 1};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        VEC_PUSH(rows, keys[i], i);
    VEC_SORT(rows, key);
    struct buf *order = new_buf();
    VEC_EACH (row, rows)
        buf_printf(order, "%d", (int)row->value);
    size_t below_five = VEC_COUNT_BELOW(rows, key, 5), below_six = VEC_COUNT_BELOW(rows, key, 6);
    VEC_RELEASE(rows);
    assert_text(buf_string(order), "42130");
    assert_int_equal(below_five, 2);
    assert_int_equal(below_six, 4);
}

TEST(a_few_rows_out_of_place_are_merged_back_stably)
{
    keyed_vec rows = {0};
    for (int64_t i = 0; i < 1000; i++)
        VEC_PUSH(rows, i % 17 == 16 ? i * i % 97 : i / 3, (uint64_t)i);
    VEC_SORT(rows, key);
    assert_int_equal(rows.count, 1000);
    VEC_EACH_FROM (row, rows, 1)
        assert_true(row[-1].key < row->key ||
                    (row[-1].key == row->key && row[-1].value < row->value));
    VEC_RELEASE(rows);
}

TEST(a_rank_is_not_pushed_up_by_rounding_error)
{
    for (size_t percent = 1; percent <= 100; percent++)
        assert_int_equal(quantile_rank((double)percent / 100, 100), percent - 1);
    assert_int_equal(quantile_rank(0, 10), 0);
    assert_int_equal(quantile_rank(0.5, 5), 2);
}

TEST(quantiles_of_several_tallies_are_those_of_their_sorted_values)
{
    static const double quantiles[] = {0, 0.5, 0.5, 0.9, 0.99, 1};
    for (enum shape shape = RANDOM; shape < SHAPE_COUNT; shape++) {
        for (size_t size = 0; size < COUNT_OF(sizes); size++) {
            struct keyed sorted[MOST];
            struct tally tallies[2] = {0};
            int64_t found[COUNT_OF(quantiles)];
            for (size_t i = 0; i < sizes[size]; i++) {
                sorted[i].key = key_at(shape, i) / (int64_t)(1 + i * i * i % 100000007);
                tally_add(&tallies[i % 3 == 0], sorted[i].key);
            }
            sort_keyed(sorted, sizes[size]);
            find_quantiles((const struct tally *[]){&tallies[0], &tallies[1]}, 2, quantiles,
                           COUNT_OF(quantiles), found);
            tally_release(&tallies[0]);
            tally_release(&tallies[1]);
            for (size_t i = 0; i < COUNT_OF(quantiles); i++)
                assert_int_equal(found[i], sorted[quantile_rank(quantiles[i], sizes[size])].key);
        }
    }
}

/* A struct keyed, under the name that a log asks of its key. */
struct timed {
    int64_t ts_ns;
    uint64_t value;
};

TEST(joined_logs_are_read_in_time_order_and_stably)
{
    enum { ROWS = 200000 }; /* more than a slab holds */
    for (enum shape shape = RANDOM; shape < SHAPE_COUNT; shape++) {
        struct log_store store = {0};
        struct log logs[] = {{&store}, {&store}};
        for (size_t i = 0; i < ROWS / 2; i++) {
            LOG_PUSH(logs[0], struct timed, key_at(shape, i), i);
            LOG_PUSH(logs[1], struct timed, key_at(shape, ROWS / 2 + i), ROWS / 2 + i);
        }
        log_absorb(&logs[0], &logs[1]);
        log_store_release(&store);
        struct merge rows = log_read(&logs[0], sizeof(struct keyed));
        struct keyed last = {0};
        size_t count = 0, in_order = 0;
        for (const struct keyed *row; (row = merge_next(&rows)); last = *row, count++)
            in_order += row->key == key_at(shape, row->value) &&
                        (count == 0 || last.key < row->key ||
                         (last.key == row->key && last.value < row->value));
        merge_release(&rows);
        assert_int_equal(count, ROWS);
        assert_int_equal(in_order, ROWS);
    }
}

static void list_id(int64_t id, uint32_t value, void *list)
{
    buf_printf(list, "%lld=%u ", (long long)id, value);
}

TEST(ids_are_visited_in_signed_order)
{
    static const int64_t ids[] = {17, INT64_MAX, -1, 15, INT64_MIN + 1, 16, 0};
    struct id_map map = {0};
    struct buf *list = new_buf();
    for (uint32_t i = 0; i < COUNT_OF(ids); i++)
        *id_map_at(&map, ids[i]) = i + 1;
    uint32_t present = id_map_get(&map, 16), absent = id_map_get(&map, 18) + id_map_get(&map, 99);
    id_map_visit(&map, list_id, list);
    id_map_release(&map);
    assert_text(buf_string(list),
                "-9223372036854775807=5 -1=3 0=7 15=4 16=6 17=1 9223372036854775807=2 ");
    assert_int_equal(present, 6);
    assert_int_equal(absent, 0);
}
