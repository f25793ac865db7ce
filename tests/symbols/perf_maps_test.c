/* A perf map in a shared folder may be that of another process with the same pid. */
#include "support/stackpulse_writer.h"
#include "support/test.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { ABSENT_PID = 5000003, RECORDED_AT = 1700000000, HOUR = 3600 };

static void write_spool(const char *path, int pid, int64_t wall_seconds, int64_t clock_ns)
{
    struct spool_writer s = new_spool(3, (uint64_t)wall_seconds * 1000000);
    uint32_t thread = put_thread(&s, pid, 7);
    put_sample(&s, clock_ns, thread, put_node(&s, NO_PARENT, put_user_frame(&s, 0x1000)));
    save_spool(&s, path);
}

static const char *write_map(const char *folder, int pid, time_t written)
{
    const char *path = write_text(textf("%s/perf-%d.map", folder, pid), "1000 10 generated\n");
    assert_int_equal(utime(path, &(struct utimbuf){written, written}), 0);
    return path;
}

/* With the recording in it, a folder like /tmp. */
static void share_folder(void)
{
    assert_int_equal(chmod("shared", 01777), 0);
}

static void check_unused(const char *why)
{
    assert_sql("shared/a.spool", SAMPLED_FRAMES("origin"), "address");
    assert_contains(analyze("shared/a.spool").err, why);
    assert_sql("shared/a.spool --perf-maps shared", SAMPLED_FRAMES("symbol"), "generated");
}

TEST(a_shared_map_must_date_from_the_recording)
{
    write_spool("shared/a.spool", ABSENT_PID, RECORDED_AT, MS(1));
    write_map("shared", ABSENT_PID, RECORDED_AT - 60);
    assert_sql("shared/a.spool", SAMPLED_FRAMES("symbol"), "generated");
    share_folder();
    check_unused("was last written before the recording");
    write_map("shared", ABSENT_PID, RECORDED_AT + 60);
    check_unused("was written after the recording");
    write_map("shared", ABSENT_PID, RECORDED_AT + 1);
    assert_sql("shared/a.spool", SAMPLED_FRAMES("symbol"), "generated");
}

TEST(a_map_that_was_copied_with_the_recording_is_used)
{
    write_spool("shared/a.spool", ABSENT_PID, RECORDED_AT, MS(1));
    share_folder();
    struct stat spool;
    assert_int_equal(stat("shared/a.spool", &spool), 0);
    write_map("shared", ABSENT_PID, spool.st_mtime);
    assert_sql("shared/a.spool", SAMPLED_FRAMES("symbol"), "generated");
}

TEST(a_link_or_a_strangers_map_is_not_used)
{
    write_spool("shared/a.spool", ABSENT_PID, RECORDED_AT, MS(1));
    share_folder();
    const char *path = textf("shared/perf-%d.map", ABSENT_PID);
    assert_int_equal(symlink(textf("../%s", write_map("own", ABSENT_PID, RECORDED_AT)), path), 0);
    check_unused("is a link");
    unlink(path);
    if (chown(write_map("shared", ABSENT_PID, RECORDED_AT), 54321, (gid_t)-1) != 0)
        skip_because("only root can give a file away");
    check_unused("belongs to another user");
}

TEST(a_process_that_still_runs_may_have_written_its_map_since)
{
    if (access("/proc/self/stat", R_OK) != 0)
        skip_because("there is no /proc");
    struct timespec uptime;
    clock_gettime(CLOCK_MONOTONIC, &uptime);
    time_t now = time(NULL);
    write_spool("shared/a.spool", getpid(), now + 1, (uptime.tv_sec + 1) * SECOND);
    share_folder();
    write_map("shared", getpid(), now + HOUR);
    assert_sql("shared/a.spool", SAMPLED_FRAMES("symbol"), "generated");
    write_map("shared", getpid(), RECORDED_AT);
    check_unused("was last written before the recording");
}
