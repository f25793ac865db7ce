/* A session's threads, and the tids that stand for their ids. */
#pragma once

#include "readers/calltrace/session.h"

/*
 * Adds the threads to the capture, and returns a map from each recorded id to its tid. An id that
 * is too big for one gets the lowest free number, in the order of the file's list of threads.
 */
struct map threads_add(const struct session *session, struct capture *capture);
