/* Which span is inside which, and how each ends. */
#include "support/test.h"

#define PARENTS                                                                                    \
    "SELECT c.name, p.name FROM spans c LEFT JOIN spans p ON p.span_id = c.enclosing_id"           \
    " ORDER BY c.span_id"

static void visit(struct trace *t, int from_ms, int to_ms, int task, int span, const char *name)
{
    trace_span_enter(t, MS(from_ms), task, span, name);
    trace_span_exit(t, MS(to_ms), task, span, name);
}

/* A span of task 1 that is entered once, whatever its polls. */
static void hold(struct trace *t, int from_ms, int to_ms, int active_ms, int span, const char *name)
{
    trace_span_enter(t, MS(from_ms), 1, span, name);
    TRACE_EVENT(t, "SpanExit:adhoc", MS(to_ms), F_INT("span_id", span),
                F_INT("active_ns", MS(active_ms)));
}

static struct trace *two_polls(void)
{
    struct trace *t = new_trace();
    trace_poll(t, MS(10), MS(30), 0, 1);
    trace_poll(t, MS(100), MS(130), 0, 1);
    return t;
}

TEST(a_span_is_enclosed_by_the_one_that_its_task_is_in)
{
    struct trace *t = two_polls();
    trace_poll(t, MS(10), MS(30), 1, 2);
    visit(t, 11, 29, 1, 1, "request");
    visit(t, 12, 14, 1, 2, "left");
    visit(t, 15, 17, 1, 3, "right");
    visit(t, 18, 19, 2, 4, "stranger");
    visit(t, 101, 120, 1, 1, "request");
    visit(t, 102, 110, 1, 2, "left");
    visit(t, 103, 104, 1, 5, "query");
    visit(t, 121, 122, 1, 6, "next");
    assert_sql(save(t), PARENTS,
               "request,\nleft,request\nright,request\nstranger,\nquery,left\nnext,");
}

TEST(spans_that_are_entered_once_may_be_siblings)
{
    struct trace *t = two_polls();
    hold(t, 11, 129, 46, 1, "request");
    hold(t, 12, 120, 4, 2, "left");
    hold(t, 15, 110, 8, 3, "right");
    visit(t, 16, 17, 1, 4, "encode");
    visit(t, 102, 103, 1, 5, "either");
    assert_sql(save(t), PARENTS,
               "request,\nleft,request\nright,request\nencode,right\neither,request");
}

TEST(a_span_ends_in_a_task_by_a_drop_or_not_at_all)
{
    struct trace *t = two_polls();
    trace_poll(t, MS(40), MS(50), 0, 2);
    visit(t, 11, 12, 1, 1, "moved");
    visit(t, 41, 42, 2, 1, "moved");
    trace_span_close(t, MS(43), 1);
    visit(t, 13, 14, 1, 2, "dropped");
    visit(t, 200, 201, 1, 2, "dropped");
    trace_span_close(t, MS(202), 2);
    visit(t, 15, 16, 1, 3, "pending");
    visit(t, 17, 18, 1, 4, "guarded");
    visit(t, 19, 101, 1, 4, "guarded");
    trace_span_close(t, MS(102), 4);
    visit(t, 21, 22, 1, 5, "blocking");
    visit(t, 60, 70, 1, 5, "blocking");
    visit(t, 71, 72, 1, 5, "blocking");
    trace_span_close(t, MS(73), 5);
    assert_sql(save(t), "SELECT name, end_task_id, is_open, was_dropped FROM spans",
               "moved,2,0,0\ndropped,1,0,1\npending,1,1,0\nguarded,1,0,0\nblocking,1,0,0");
}

TEST(a_span_has_the_line_in_its_events_name)
{
    static const char *const events[] = {"SpanEnter:app::get:src/a.rs:3",
                                         "SpanEnter:app::get:src/b.rs:7", "SpanEnter:get"};
    struct trace *t = new_trace();
    for (int i = 0; i < 3; i++)
        TRACE_EVENT(t, events[i], MS(1 + i), F_INT("span_id", i), F_POOLED("span_name", "get"));
    assert_sql(save(t), "SELECT name, source_loc FROM spans",
               "get,src/a.rs:3\nget,src/b.rs:7\nget,");
}
