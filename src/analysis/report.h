/* What the analyzers found, in the one structure that every output format renders. */
#pragma once

#include "containers/buf.h"
#include "model/vocabulary.h"
#include "text/grid.h"

enum severity { SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_CRITICAL };

/* Ends with NULL. */
extern const char *const severity_names[];

/* Its texts belong to the section that found it. Times are offsets from the process's start. */
struct finding {
    const char *analyzer, *rule, *runtime;
    const char *message, *advice;
    const char *brief;         /* a shorter message, for under a finding at the same place */
    const char *place, *file;  /* where, for people and for tools */
    const char *culprit_place; /* where whoever caused it was */
    const char *cause_key;
    const char *identity; /* the same for one cause in any process or run: see identity.h */
    const char *service;  /* the name of its process, or NULL */
    const char *absorbs;  /* cause keys, a line each, whose findings become effects of this one */
    const char *explain;  /* the options of the `t9 explain` that opens it */
    const char *sql;      /* its query, which can be run as it is */
    struct cell process_id, start_ns, dur_ns, lost_ns, line;
    enum severity severity;
    const struct grid *rows; /* what its query returned: see column_is_fact() */
    size_t row;
};

/* The findings of one cause. The first tells the story, and the others are its effects. */
struct cause {
    VEC(const struct finding *) findings;
    char *message;            /* the first one's, and in how many processes if there are several */
    enum severity severity;   /* the worst among them */
    bool is_endless;          /* the loss goes on after the trace, as in a hang */
    double lost_ns;           /* the most that a finding lost in each process, added up */
    VEC(int64_t) process_ids; /* those that have it, worst first */
    size_t arrival;           /* how many were found before it, which breaks ties */
};

typedef VEC(size_t) column_list;

/* Owns texts that were made for findings. */
typedef VEC(char *) text_pool;

struct report_table {
    const char *name;
    char *sql; /* with its parameters filled in, so that it can be run as it is */
    struct grid grid;
    column_list shown; /* for people; JSON has every column */
    column_list notes; /* each on a line of its own, under its row */
    size_t rows_cut;   /* by its LIMIT, where report_count_cut_rows() has looked */
    bool verbose_only;
};

struct section {
    const char *name, *title;
    char *unmeasured;    /* why, and how to record it; NULL when it was measured */
    bool applies;        /* false when the input's format never has such data */
    struct grid metrics; /* one row */
    struct grid text;    /* a line a row */
    VEC(struct report_table) tables;
    VEC(struct grid) finding_rows; /* for each query */
    text_pool sentences;
    VEC(struct finding) findings;
};

/* A zeroed one is empty. It borrows from the analyzers that made it. */
struct report {
    struct grid inputs, problems, processes;
    struct grid conditions; /* see conditions.h; empty unless the report can be a baseline */
    const struct vocabulary *vocabulary;
    VEC(struct section) sections;
    VEC(struct cause) causes; /* worst first */
    const char *verdict;      /* of `t9 diff`, whose first section gives it in words; else NULL */
    bool several_processes, several_runtimes, has_workers;
    bool omits_evidence; /* set it first if only metrics and findings will be read */
    bool is_story;       /* made by `t9 explain` or `t9 diff`: it has sections only */
};

/* How long it lasted or how much time it cost, whichever is more. */
double finding_lost_ns(const struct finding *finding);

/* Fills `causes` from the sections' findings. */
void report_merge_findings(struct report *report);

/* Whether a column of a finding's query is a fact, and not its wording or a key for merging. */
bool column_is_fact(const char *name);

void text_pool_release(text_pool *pool);

/* Puts a title or a heading, in place, into the words of the runtime that was traced. */
void report_reword(const struct report *report, struct buf *text);

void report_release(struct report *report);

/* Fills a zeroed grid with each metric's `name`, as "analyzer.metric", and its `value`. */
void report_list_metrics(const struct report *report, struct grid *list);
