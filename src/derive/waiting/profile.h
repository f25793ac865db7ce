/*
 * The waiting on requests' critical paths as a profile, for trees and flame graphs. A stack starts
 * with the request's own await. If another task kept the request waiting, a frame in brackets names
 * that task, and what the last task of the chain was doing follows. A window or a selector picks
 * requests, and keeps them whole.
 */
#pragma once

#include "derive/waiting/requests.h"

struct profiler;

typedef bool request_test(const struct model *model, const struct request *request,
                          const void *context);

/*
 * Replaces the model's samples with one for each wanted request and stack, weighed in nanoseconds.
 * A stack is that of the request's own wait, and then of the task at the end of the chain.
 * `is_wanted` may be NULL. With `of_spans`, every span is taken for a request.
 */
void sample_waiting(struct model *model, request_test *is_wanted, const void *context,
                    bool of_spans);

/*
 * The same for all requests, but waits that lie apart have samples of their own. A sample's
 * off_cpu_ns is the time from the start of its first wait to the end of its last. Of very many
 * requests, all the long ones are walked, and a sample of the short ones.
 * It only reads the model, so other work can go on beside it. It uses up `histories`, which are the
 * model's if the caller has them already, and else zeroed.
 */
struct profiler *profile_waiting_in_time(const struct model *model, struct histories *histories);

/* Replaces the model's samples with the profiler's, adds their stacks, and frees the profiler. */
void profiler_finish(struct profiler *profiler, struct model *model);
