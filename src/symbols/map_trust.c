#include "symbols/map_trust.h"

#include "containers/buf.h"
#include "model/rows.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* File times are coarse, and a runtime may flush its map as it exits, after its last sample. */
enum { SECONDS_BEFORE = 1, SECONDS_AFTER = 5 };

static int64_t clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec;
}

/* When the process that has this pid now began, in seconds since boot. -1 if there is none. */
static int64_t running_since(int64_t pid)
{
    enum { NAME_FIELD = 2, START_FIELD = 22 };
    struct buf path = {0}, fields = {0};
    struct error unused;
    buf_printf(&path, "/proc/%" PRId64 "/stat", pid);
    const char *at =
        buf_add_file(&fields, path.data, &unused) ? strrchr(buf_string(&fields), ')') : NULL;
    for (int field = NAME_FIELD; at && field < START_FIELD; field++)
        at = strchr(at + 1, ' ');
    int64_t seconds = at ? strtoll(at, NULL, 10) / sysconf(_SC_CLK_TCK) : -1;
    buf_release(&path);
    buf_release(&fields);
    return seconds;
}

/* A service writes its map long before and after a recording, but can be checked if it still
 * runs. */
static bool is_of_running_process(int64_t written, const struct recorded_process *process)
{
    int64_t boot = clock_seconds(CLOCK_REALTIME) - clock_seconds(CLOCK_MONOTONIC);
    if (process->wall_offset_ns == NULL_INT ||
        llabs(process->wall_offset_ns / SECOND - boot) > SECONDS_AFTER)
        return false;
    int64_t since = running_since(process->pid);
    return since >= 0 && since <= process->start_ns / SECOND &&
           written >= boot + since - SECONDS_BEFORE;
}

const char *shared_map_doubt(const char *path, const struct recorded_process *process,
                             bool is_beside_recording)
{
    struct stat map, recording = {0};
    bool has_file = stat(process->recording_path, &recording) == 0;
    if (lstat(path, &map) != 0 || !S_ISREG(map.st_mode))
        return "is a link";
    if (map.st_uid != geteuid() && map.st_uid != 0 && map.st_uid != recording.st_uid)
        return "belongs to another user";
    bool came_together = has_file && llabs(map.st_mtime - recording.st_mtime) <= SECONDS_AFTER;
    if ((is_beside_recording && came_together) || is_of_running_process(map.st_mtime, process))
        return NULL;
    int64_t end = process->wall_offset_ns == NULL_INT
                      ? recording.st_mtime
                      : process->end_ns / SECOND + process->wall_offset_ns / SECOND + 1;
    int64_t length = (process->end_ns - process->start_ns) / SECOND + 2;
    if (map.st_mtime < end - length - SECONDS_BEFORE)
        return "was last written before the recording";
    return map.st_mtime > end + SECONDS_AFTER ? "was written after the recording" : NULL;
}
