/* Where the threads of a perf recording start and end, and by which ids they are known. */
#include "support/test.h"

#include <string.h>

#define SWITCH(who, time, from, state, to)                                                         \
    who " [000] " time ": sched:sched_switch: prev_comm=job prev_pid=" #from                       \
        " prev_prio=120 prev_state=" state " ==> next_comm=job next_pid=" #to " next_prio=120\n"
#define FORK(who, time, child)                                                                     \
    who " [000] " time ": sched:sched_process_fork: comm=a pid=1 child_comm=a child_pid=" #child   \
        "\n"

TEST(each_thread_that_reuses_an_id_is_a_task_with_that_id)
{
    struct buf *text = new_buf();
    buf_printf(text, SWITCH("swapper 0/0", "1.000000", 0, "R", 7));
    for (int turn = 1; turn <= 6; turn++)
        buf_printf(text,
                   FORK("a 7/7", "1.00%d000", 50) SWITCH("a 7/7", "1.00%d100", 7, "S", 50)
                       SWITCH("job %d/50", "1.00%d200", 50, "X", 7),
                   turn, turn, turn <= 3 ? 7 : 50, turn);
    assert_sql(write_text("perf.txt", text->data),
               "SELECT pid, count(DISTINCT task_id), count(t.end_ns), "
               "(SELECT count(*) - count(DISTINCT task_id) FROM tasks) "
               "FROM tasks t JOIN processes USING (process_id) JOIN polls USING (task_id) "
               "WHERE recorded_id = 50 GROUP BY pid",
               "7,3,3,0\n50,3,3,0");
}

#define ENDS "SELECT recorded_id, end_ns / 1000 - 1000000 FROM tasks ORDER BY 1"
#define LEAVE_IDLE(time, to) SWITCH("swapper 0/0", time, 0, "R", to)
#define WAKE(time, tid, cpu)                                                                       \
    "swapper 0/0 [000] " time ": sched:sched_waking: comm=a pid=" #tid                             \
    " prio=120 target_cpu=" #cpu "\n"

TEST(a_thread_whose_start_perf_missed_takes_its_name_from_a_switch)
{
    write_text("perf.txt", ":8 7/8 [000] 1.000000: PERF_RECORD_SWITCH IN\n" SWITCH(
                               ":8 7/8", "1.000100", 8, "S",
                               0) ":8 7/8 [000] 1.000101: PERF_RECORD_SWITCH OUT\n");
    assert_sql("perf.txt", "SELECT name FROM tasks", "job");
}

TEST(a_thread_whose_only_event_is_its_last_switch_ran_and_ended)
{
    write_text("perf.txt", LEAVE_IDLE("1.000000", 7) SWITCH("a 7/7", "1.000100", 7, "S", 8)
                               SWITCH(":-1 7/-1", "1.000300", 8, "X", 0));
    assert_sql("perf.txt",
               "SELECT name, dur_ns, stop_reason FROM polls JOIN tasks USING (task_id) "
               "WHERE recorded_id = 8 AND end_ns IS NOT NULL",
               "job,200000,finished");
}

TEST(the_thread_that_calls_exec_ends_and_the_main_one_goes_on)
{
    write_text("perf.txt",
               LEAVE_IDLE("1.000000", 8) SWITCH("a 7/8", "1.000100", 8, "D", 7)
                   SWITCH("a 7/7", "1.000200", 7, "Z", 8) SWITCH("b 7/7", "1.000500", 7, "S", 0));
    assert_sql("perf.txt", ENDS, "7,\n8,500");
    write_text("bare.txt", "a 7/8 1.000000: PERF_RECORD_SWITCH IN\n"
                           "a 7/7 1.000100: PERF_RECORD_SWITCH IN\n"
                           "a 7/7 1.000200: PERF_RECORD_EXIT(7:7):(1:1)\n"
                           "b 7/7 1.000300: PERF_RECORD_COMM exec: b:7/7\n"
                           "b 7/7 1.000900: PERF_RECORD_EXIT(7:7):(1:1)\n");
    assert_sql("bare.txt", ENDS, "7,900\n8,300");
}

TEST(the_x_of_the_plugin_is_an_exit_only_for_a_thread_that_is_exiting)
{
    write_text("perf.txt",
               "swapper 0/0 [000] 1.000000: sched:sched_switch: swapper:0 [120] R ==> a:7 [120]\n"
               "a 7/7 [000] 1.000100: sched:sched_switch: a:7 [120] x ==> a:8 [120]\n"
               "a 7/8 [000] 1.000150: PERF_RECORD_EXIT(7:8):(1:1)\n"
               "a 7/8 [000] 1.000200: sched:sched_switch: a:8 [120] x ==> a:9 [120]\n"
               ":-1 7/-1 [000] 1.000300: sched:sched_switch: a:9 [120] x ==> swapper:0 [120]\n");
    assert_sql("perf.txt", ENDS, "7,\n8,200\n9,300");
}

/* Thread 7 leaves the CPU in that state, and is back on it 900 ms later. */
static const char *delay_after(const char *state, const char *meanwhile)
{
    write_text("perf.txt", textf(LEAVE_IDLE("1.000000", 7) SWITCH("a 7/7", "1.001000", 7, "%s",
                                                                  0) "%s" LEAVE_IDLE("1.901000", 7)
                                     SWITCH("a 7/7", "1.902000", 7, "S", 0),
                                 state, meanwhile));
    return rows_of("perf.txt",
                   "SELECT max(delay_ns) / 1000000, (SELECT kind FROM problems) FROM polls");
}

TEST(time_on_a_cpu_that_was_not_recorded_is_no_delay)
{
    assert_text(delay_after("R", ""), "900,");
    assert_text(delay_after("R+", WAKE("1.900000", 7, 000)), "900,");
    assert_text(delay_after("S", WAKE("1.101000", 7, 000)), "800,");
    assert_text(delay_after("R", WAKE("1.900000", 7, 000)), ",unrecorded_runs");
    assert_text(delay_after("R+", WAKE("1.900000", 7, 001)), ",unrecorded_runs");
    assert_text(delay_after("S", WAKE("1.101000", 7, 000) WAKE("1.900000", 7, 000)),
                ",unrecorded_runs");
    assert_text(delay_after("R",
                            "swapper 0/0 [000] 1.900000: sched:sched_migrate_task: comm=a pid=7 "
                            "prio=120 orig_cpu=1 dest_cpu=0\n"),
                ",unrecorded_runs");
}

TEST(the_intervals_of_deltatime_are_added_up)
{
    write_text("perf.txt", LEAVE_IDLE("0.000000", 7) SWITCH("a 7/7", "0.000900", 7, "R", 0)
                               LEAVE_IDLE("0.000100", 7) SWITCH("a 7/7", "0.000900", 7, "R", 0));
    assert_sql("perf.txt", "SELECT round(start_ns / 1e3), round(dur_ns / 1e3) FROM polls",
               "0,900\n1000,900");
}

TEST(a_text_that_repeats_counts_once)
{
    const char *once =
        LEAVE_IDLE("1.000000", 7) "a 7/7 [000] 1.000050: 1 faults:\n\t30 f (/bin/a)\n\n"
                                  "a 7/7 [000] 1.000050: 1 faults:\n\t30 f (/bin/a)\n\n" SWITCH(
                                      "a 7/7", "1.000100", 7, "S", 0);
    assert_sql(write_text("perf.txt", textf("%s%s", once, once)),
               "SELECT dur_ns, (SELECT count(*) FROM samples WHERE event = 'faults'), kind, count "
               "FROM polls, problems",
               "100000,2,duplicate,4");
}

/* Thread 2420 is not of the first process, and waits 200 ms for its CPU behind thread 2421. */
TEST(people_are_shown_the_recorded_id_and_may_give_it)
{
    struct buf *text = new_buf();
    for (int turn = 0; turn < 5; turn++) {
        buf_printf(text, LEAVE_IDLE("1.000%d00", 2400), turn);
        buf_printf(text, SWITCH("a 2400/2400", "1.000%d50", 2400, "S", 0), turn);
    }
    buf_add_string(text, LEAVE_IDLE("1.001000", 2420));
    buf_add_string(text, SWITCH("b 2420/2420", "1.002000", 2420, "S", 2421));
    buf_add_string(text, "b 2420/2421 [000] 1.003000: sched:sched_waking: comm=b pid=2420\n");
    buf_add_string(text, SWITCH("b 2420/2421", "1.203000", 2421, "S", 2420));
    buf_add_string(text, SWITCH("b 2420/2420", "1.204000", 2420, "S", 0));
    write_text("perf.txt", text->data);
    const char *task_id = rows_of("perf.txt", "SELECT task_id FROM tasks WHERE recorded_id = 2420");
    const char *waker_id =
        rows_of("perf.txt", "SELECT task_id FROM tasks WHERE recorded_id = 2421");
    const char *outputs[] = {
        output_of(T9("analyze", "perf.txt", "--verbose")),
        output_of(T9("explain", "perf.txt", "--task", "2420")),
        output_of(T9("explain", "perf.txt", "--task", task_id)),
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_contains(outputs[i], "hread 2420");
        assert_lacks(outputs[i], task_id);
        assert_lacks(outputs[i], waker_id);
    }
    assert_findings(report_of("perf.txt"), "message LIKE '%thread 2420%'", "1");
    assert_text(output_of(T9("tree", "perf.txt", "--source", "blocked", "--task", "2420")),
                output_of(T9("tree", "perf.txt", "--source", "blocked", "--task", task_id)));
}
