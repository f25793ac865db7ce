/*
 * A connection that waits to be accepted belongs to no thread yet, so perf cannot see it. This
 * counts such connections in /proc, at the sockets on which the recorded processes listen.
 */
#pragma once

#include "commands/record/processes.h"
#include "containers/intern.h"
#include "containers/map.h"

struct listener {
    int64_t pid; /* a recorded process that holds the socket, or 0 */
    int64_t inode, waiting;
    bool was_waited_at; /* at the previous reading */
};

/* Start with `roots`, and the rest zeroed. */
struct backlogs {
    const pids *roots;
    struct interner addresses;
    VEC(struct listener) listeners; /* by the address's id, less 1 */
    struct map searched;            /* the inodes whose holder was looked for */
    struct buf readings;            /* lines for the end of the recording */
};

/*
 * Adds a reading for each listener that has a queue now, or had one at the previous call. Returns
 * whether it added any.
 */
bool backlogs_read(struct backlogs *backlogs, int64_t ts_ns);

void backlogs_release(struct backlogs *backlogs);
