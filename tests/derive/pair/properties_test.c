/* What must hold for any run of a runtime, tried on random ones. */
#include "derive/derive.h"
#include "support/schedule.h"
#include "support/tables.h"

enum { MOST_SEGMENTS = 4 };

static struct schedule any_schedule(struct dice *dice)
{
    int workers = 1 + (int)roll(dice, MOST_WORKERS);
    return random_schedule(dice, workers, 20 + roll(dice, 800));
}

static const char *write_schedule(const struct schedule *schedule, struct dice *dice)
{
    const struct buf *file = schedule_file(schedule, dice, 200);
    return write_bytes("trace.bin", file->data, file->length);
}

static void recovers_the_truth(struct dice *dice)
{
    struct schedule schedule = any_schedule(dice);
    struct model model = {0};
    require_model(&model, ARGS(write_schedule(&schedule, dice)));
    const char *found = facts_of(&model, schedule_facts), *truth = buf_string(schedule.truth);
    assert_lines_within(found, truth, "invented");
    assert_lines_within(truth, found, "missed");
    assert_int_equal(count_lines(found), count_lines(truth));
    assert_int_equal(model.problems.count, 0);
    model_release(&model);
    schedule_release(&schedule);
}

TEST(the_tables_say_what_happened)
{
    for_each_seed(100, recovers_the_truth);
}

static void shuffle(struct dice *dice, const void **items, size_t count)
{
    for (; count > 1; count--) {
        size_t other = roll(dice, count);
        const void *last = items[count - 1];
        items[count - 1] = items[other];
        items[other] = last;
    }
}

/* Members end anywhere, even inside a frame. */
static const struct buf *maybe_gzipped(struct dice *dice, const struct buf *plain)
{
    if (roll(dice, 2))
        return plain;
    struct buf *packed = new_buf();
    for (size_t at = 0, length; at < plain->length; at += length) {
        length = roll(dice, plain->length - at + 1);
        gzip_member(packed, plain->data + at, length);
    }
    return packed;
}

/* Fills `paths`, which starts zeroed. */
static void write_scattered(const struct schedule *schedule, struct dice *dice, const char **paths)
{
    batches all = schedule_batches(schedule, dice, 1 + roll(dice, 40));
    if (roll(dice, 2))
        shuffle(dice, (const void **)all.items, all.count);
    const struct buf *preamble = schedule_preamble(schedule);
    size_t segments = 1 + roll(dice, MOST_SEGMENTS);
    for (size_t i = 0; i < segments; i++) {
        struct buf *plain = new_buf();
        buf_add(plain, preamble->data, preamble->length);
        for (size_t at = i * all.count / segments; at < (i + 1) * all.count / segments; at++)
            buf_add(plain, all.items[at]->data, all.items[at]->length);
        const struct buf *file = maybe_gzipped(dice, plain);
        paths[i] = write_bytes(textf("trace.%zu.bin", 8 + i), file->data, file->length);
    }
    shuffle(dice, (const void **)paths, segments);
    VEC_RELEASE(all);
}

static const char *tables_of(const char *const *paths)
{
    struct model model = {0};
    require_model(&model, paths);
    /* Only the batch that a spawn is in tells who made it. */
    VEC_EACH (task, model.tasks)
        task->spawn_worker_id = NULL_SMALL;
    derive_rollups(&model);
    const char *text = whole_model(&model, "inputs event_types");
    model_release(&model);
    return text;
}

static void ignores_the_layout(struct dice *dice)
{
    struct schedule schedule = any_schedule(dice);
    const char *paths[MOST_SEGMENTS + 1] = {0};
    write_scattered(&schedule, dice, paths);
    assert_same_lines(tables_of(paths), tables_of(ARGS(write_schedule(&schedule, dice))),
                      "scattered over files");
    schedule_release(&schedule);
}

TEST(batches_segments_gzip_members_and_their_order_change_nothing)
{
    for_each_seed(60, ignores_the_layout);
}
