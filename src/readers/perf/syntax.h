/*
 * The three kinds of line that perf prints. There is no specification, and -F drops any field.
 *
 *     header:  COMM  [PID/]TID  [[CPU]]  [SECONDS.FRACTION:]  [PERIOD]  [EVENT:]  [...]  [frame]
 *     frame:   HEXADDRESS  SYMBOL[+0xOFFSET]  [(MODULE)]
 *     source:  FILE:LINE  [(inlined)]
 */
#pragma once

#include "base/cursor.h"

/*
 * A thread's name can look like any field, so a header is parsed outwards from one that it is sure
 * to have. All the headers of a file have the same one.
 */
enum anchor { ANCHOR_TIME, ANCHOR_EVENT, ANCHOR_LINE_END, ANCHOR_COUNT };

/* What is missing is empty, or NULL_INT. */
struct header {
    struct bytes comm, event;
    struct bytes frame; /* when there are no call chains */
    int64_t pid, tid, ts_ns, period;
    bool is_sample; /* else a PERF_RECORD_ line */
    int64_t lost;   /* how many samples such a line says were lost, or 0 */
};

struct frame_line {
    uint64_t address;
    struct bytes symbol, module; /* empty if unknown */
    bool is_inlined;
};

struct source_line {
    struct bytes file; /* empty if unknown */
    int32_t line;
    bool is_inlined;
};

bool parse_header(struct bytes text, enum anchor anchor, struct header *header);
bool parse_frame_line(struct bytes text, struct frame_line *frame);
bool parse_source_line(struct bytes text, struct source_line *source);
