/* Stable sorting and order statistics. */
#include "base/ranks.h"
#include "base/sort.h"
#include "support/test.h"

enum { MOST = 1500 };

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

TEST(a_rank_is_not_pushed_up_by_rounding_error)
{
    for (size_t percent = 1; percent <= 100; percent++)
        assert_int_equal(quantile_rank((double)percent / 100, 100), percent - 1);
    assert_int_equal(quantile_rank(0, 10), 0);
    assert_int_equal(quantile_rank(0.5, 5), 2);
}
