/* Gathers parsed lines into samples, and samples into a capture for each process. */
#pragma once

#include "model/capture.h"
#include "readers/perf/schedule.h"

struct sample_frame {
    struct symbol symbol;
    bool is_inlined;
};

struct frame_range {
    size_t start, end;
};

/* Start with `recording` and `path`, and the rest zeroed. */
struct profile {
    struct recording *recording;
    const char *path;

    VEC(struct capture *) captures;
    struct map capture_numbers; /* pid to 1 + index */
    struct map type_numbers;    /* capture and event name to 1 + index in its event_types */
    struct map sources;         /* event name to enum source */
    int64_t lost, last_ns;
    sched_events schedule;
    bool shows_tasks; /* perf script had --show-task-events, so it omits no spawn */

    /* Most frame lines repeat, so each is parsed once. */
    struct interner frame_lines;
    VEC(struct frame_range) parsed_lines; /* of parsed_frames */
    VEC(struct sample_frame) parsed_frames;

    /* The sample being read. */
    bool is_open;
    bool is_repeat; /* its lines are read, and then dropped */
    bool frame_is_from_header;
    int64_t pid;
    struct raw_sample sample;
    struct sched_event event;
    VEC(struct sample_frame) frames;
    VEC(uint64_t) keys;
};

/* Ends any open sample, and opens one if the header is a sample's. */
void profile_start_sample(struct profile *profile, const struct header *header);

/* These add to the open sample. False if there is none, or the line is of another kind. */
bool profile_add_frame(struct profile *profile, struct bytes line);
bool profile_add_source(struct profile *profile, struct bytes line);

void profile_end_sample(struct profile *profile);

/* Takes what follows BACKLOG_PREFIX. False if that is no reading. */
bool profile_add_backlog(struct profile *profile, struct bytes text);

/* Drops any open sample, and releases the profile. Returns the capture for the file's problems. */
struct capture *profile_finish(struct profile *profile);
