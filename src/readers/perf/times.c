#include "readers/perf/times.h"

#include "model/rows.h"
#include "readers/perf/lines.h"
#include "readers/perf/words.h"

/*
 * Tells intervals from timestamps. Intervals start at 0, and about half are shorter than the one
 * before. Timestamps are sorted and seldom fall, except to 0 where another --reltime text begins.
 */
struct times times_survey(struct bytes head, struct layout layout)
{
    struct lines lines;
    struct line line;
    struct header header;
    int64_t last_ns = 0, count = 0, falls = 0;
    lines_of_bytes(&lines, head);
    while (lines_next(&lines, &line) && line.is_whole) {
        if (starts_with(line.text, "\t") || !parse_header(line.text, layout, &header) ||
            header.ts_ns == NULL_INT)
            continue;
        if (count++ == 0 && header.ts_ns != 0)
            break;
        falls += header.ts_ns > 0 && header.ts_ns < last_ns;
        last_ns = header.ts_ns;
    }
    return (struct times){.are_intervals = falls * 10 > count};
}

/* Two events of one microsecond can look the same, but time does not go back between them. */
static bool is_repeat(struct times *times, struct bytes line, int64_t ts_ns)
{
    if (ts_ns < times->last_ns) {
        VEC_EACH (hash, times->recent)
            map_put(&times->earlier, *hash, 1);
        times->recent.count = 0;
    }
    uint64_t hash = hash_bytes(line.data, line.length);
    VEC_ADD(times->recent, hash);
    return map_get(&times->earlier, hash);
}

bool times_admit(struct times *times, struct bytes line, struct header *header)
{
    if (header->ts_ns == NULL_INT)
        return true;
    if (times->are_intervals)
        header->ts_ns = MIN(times->last_ns + header->ts_ns, LATEST_TIME / 2);
    bool is_new = times->are_intervals || !is_repeat(times, line, header->ts_ns);
    times->last_ns = header->ts_ns;
    times->repeats += !is_new && header->ts_ns > 0;
    return is_new;
}

void times_release(struct times *times)
{
    VEC_RELEASE(times->recent);
    map_release(&times->earlier);
}
