/* Runs analyzers and budgets' queries on a view, in whichever selection it has. */
#pragma once

#include "dataset/view.h"
#include "derive/frames/rules.h"
#include "gate/budget.h"

struct meter {
    struct view *view;
    analyzers *analyzers; /* their `skipped` flags are used up */
    struct error *err;
    struct frame_rules *rules; /* only for offenders */
    struct report report;      /* the latest of all the analyzers */
    struct selection reported; /* what that is about */
    bool has_report, keeps_statements;
    bool kinds_stand_alone; /* see shortcuts.h */
};

void meter_release(struct meter *meter);

/*
 * Between these two, queries are compiled once for all selections, unless an analyzer is a user's.
 * No budget's own query may run meanwhile. Afterwards, the view has to be selected anew.
 */
void meter_keep_statements(struct meter *meter);
void meter_drop_statements(struct meter *meter);

/* Runs all the analyzers that suit the selection, once for each selection. NULL on failure. */
struct report *meter_report(struct meter *meter);

/* An analyzer's row of metrics, or NULL unless that report has been made. */
const struct grid *meter_reported_metrics(const struct meter *meter, const char *analyzer_name);

/* Runs one analyzer. Release the report whether or not this succeeds. */
bool meter_analyze(struct meter *meter, const struct analyzer *only, struct report *report);

/* Fields can hold secrets, and a gate's output gets published. Built-in analyzers print none. */
bool meter_could_leak_fields(struct meter *meter, const char *analyzer_name);

/* Runs a query with the settings of the budget's analyzer. */
bool meter_ask(struct meter *meter, const struct budget *budget, const struct yaml *query,
               struct grid *rows);
