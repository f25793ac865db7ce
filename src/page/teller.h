/* Writes the data of one story after another. Each may lead to more, which join the queue. */
#pragma once

#include "analysis/story.h"
#include "containers/intern.h"
#include "containers/sort.h"
#include "dataset/view.h"
#include "page/phases.h"

/* The things that stories mention by id. The queries of analyzers/page_story/ describe them. */
enum mention { MENTION_POLL, MENTION_SPAN, MENTION_REQUEST, MENTION_STACK, MENTION_KINDS };

typedef VEC(uint8_t) poll_flags; /* by poll_id */

struct lead {
    struct subject subject;
    int distance; /* in clicks, from what the page lists */
};

struct teller {
    const struct model *selected;
    /* It borrows the tables from before any selection, since a path leads through any task. */
    struct model whole;
    struct histories histories;
    keyed_vec requests_by_id, requests_by_span, requests_by_task;

    VEC(struct lead) queue;
    size_t next;
    struct interner queued;
    int distance; /* of the leads that are added now */
    size_t stories, steps, runs_kept;

    phases phases;
    struct interner mentioned[MENTION_KINDS], tasks;
    poll_flags drawn; /* the polls that the timeline must keep */
};

void teller_init(struct teller *teller, const struct view *view);
void teller_release(struct teller *teller);

void teller_queue(struct teller *teller, struct subject subject);

/* Adds a member for each subject that is queued now, as far as the page's limits allow. */
void teller_tell_queued(struct buf *out, struct teller *teller);

/* Adds the member that names the tasks of those stories. */
void teller_add_tasks(struct buf *out, const struct teller *teller);
