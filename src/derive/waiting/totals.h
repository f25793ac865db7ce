/* Adds up where requests spent their time: `request_kinds`, `request_waits` and `wait_sites`. */
#pragma once

#include "derive/waiting/requests.h"

struct kind_total {
    struct request_kind row;
    VEC(uint32_t) requests; /* by number */
    struct tally durations; /* of those that ended */
    int64_t longest_ended_ns;
    uint32_t slowest;
    bool has_idled; /* one of them waited for an event */
};

/* The waits that one kind of request had at one call site. */
struct site_total {
    struct wait_site row;
    uint32_t kind; /* 1 + its index; 0 outside requests */
    uint32_t site;
    uint32_t latest_request;
    int64_t latest_ns;        /* how long that request waited here */
    struct tally per_request; /* for calls and pauses: each earlier finished request's time */
    int64_t usual_ns;         /* NULL_INT until it is asked for */
};

/* The reasons that have a row in `request_waits`, and all of them together. */
enum { SUMMED_REASONS = 5 };

struct totals {
    struct cutter *cutter;
    VEC(struct kind_total) kinds;
    VEC(struct site_total) sites;
    struct map kind_numbers, site_numbers;
    size_t awaits_passed; /* of the task at hand */
    struct own_waits {
        struct tally by_reason[SUMMED_REASONS]; /* for each request */
        int64_t unexplained_ns;
    } own[2]; /* by is_served */
};

/* Call it after cut_requests(), with the same awaits. */
void totals_add_task(struct totals *totals, const struct task *task, const await_list *awaits);

/* Call it after add_taskless_requests(), with the index of the first request that that added. */
void totals_add_taskless(struct totals *totals, size_t first);

/* Writes the tables. The roles must be final. */
void totals_write(struct totals *totals);
void totals_release(struct totals *totals);

/* NULL if the selection has dropped the request. */
const struct kind_total *kind_of(const struct totals *totals, const struct request *request);

/* How long requests of that kind usually wait at the await's site, if they wait there at all. */
int64_t usual_time_at(struct totals *totals, const struct request *request,
                      const struct await *await);
