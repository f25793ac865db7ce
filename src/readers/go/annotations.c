/* What a program says through runtime/trace: tasks and regions are spans, and logs are events. */
#include "readers/go/reading.h"
#include "text/json.h"

static void add_event(struct go_reading *reading, enum span_event_kind kind, int64_t span_id,
                      int64_t task_id, uint32_t site)
{
    LOG_PUSH(reading->capture->span_events, struct span_event, reading->now_ns, .span_id = span_id,
             .task_id = task_id, .site = site, .kind = kind);
}

/* Returns the span's site, or 0 if its name was lost where the file is cut. */
static uint32_t enter(struct go_reading *reading, const struct goroutine *goroutine,
                      int64_t span_id, int64_t parent_id, const uint64_t name_and_stack[2])
{
    struct span_site site = {string_of(reading, name_and_stack[0]),
                             find_stack(reading, name_and_stack[1]).spawn_loc};
    if (!site.name && name_and_stack[0])
        return 0;
    uint32_t site_id = interner_add(reading->recording->field_sets, &site, sizeof site);
    capture_note_feature(reading->capture, FEATURE_SPANS);
    if (parent_id)
        add_event(reading, SPAN_PARENT_OF_NEXT, parent_id, 0, 0);
    add_event(reading, SPAN_ENTER_IN_TASK, span_id, goroutine->id, site_id);
    return site_id;
}

static void leave(struct go_reading *reading, int64_t span_id, enum span_event_kind exit_kind)
{
    add_event(reading, exit_kind, span_id, NULL_INT, 0);
    add_event(reading, SPAN_CLOSE, span_id, 0, 0);
}

static uint32_t owner_mark(const struct goroutine *goroutine)
{
    return (uint32_t)(goroutine->id % UINT32_MAX) + 1;
}

static void begin_task(struct go_reading *reading, const struct goroutine *goroutine,
                       const struct go_event *event)
{
    uint64_t id = event->args[0];
    int64_t parent_id = (int64_t)(event->args[1] & INT64_MAX);
    uint32_t site = enter(reading, goroutine, (int64_t)id, parent_id, &event->args[2]);
    if (!site)
        return;
    map_put(&reading->task_sites, id, site);
    map_put(&reading->task_owners, id, owner_mark(goroutine));
}

/*
 * A goroutine that ends another goroutine's task enters the task for that instant, so that the
 * task's critical path starts there. How long such a task was busy is unknown.
 */
static void end_task(struct go_reading *reading, const struct goroutine *goroutine, uint64_t id)
{
    uint32_t site = map_get(&reading->task_sites, id);
    if (!site) /* the task began before the trace */
        return;
    bool is_own = map_get(&reading->task_owners, id) == owner_mark(goroutine);
    if (!is_own) {
        add_event(reading, SPAN_ENTER_IN_TASK, (int64_t)id, goroutine->id, site);
        add_event(reading, SPAN_EXIT_AFTER_POLLS, (int64_t)id, NULL_INT, 0);
    }
    leave(reading, (int64_t)id, is_own ? SPAN_EXIT : SPAN_EXIT_AFTER_POLLS);
    map_remove(&reading->task_sites, id);
    map_remove(&reading->task_owners, id);
}

/* Regions have no ids in the trace. The negated number cannot clash with a task's id. */
static int64_t id_of_region(uint32_t number)
{
    return -(int64_t)number;
}

/* A region's end event names only the region's task and type. */
static uint64_t region_key(const struct go_reading *reading, const struct goroutine *goroutine,
                           const struct go_event *event)
{
    uint64_t parts[] = {(uint64_t)goroutine->id, event->args[0],
                        string_of(reading, event->args[1])};
    return hash_bytes(parts, sizeof parts);
}

static void begin_region(struct go_reading *reading, struct goroutine *goroutine,
                         const struct go_event *event)
{
    uint64_t task = event->args[0], key = region_key(reading, goroutine, event);
    uint32_t outer = goroutine->region;
    bool is_nested = outer && (!task || task == reading->regions.items[outer - 1].task);
    VEC_PUSH(reading->regions, task, outer, map_get(&reading->open_regions, key));
    goroutine->region = (uint32_t)reading->regions.count;
    map_put(&reading->open_regions, key, goroutine->region);
    enter(reading, goroutine, id_of_region(goroutine->region),
          is_nested ? id_of_region(outer) : (int64_t)task, &event->args[1]);
}

/* Regions that began inside this region stay open, but enclose nothing more. */
static void step_out_of(struct go_reading *reading, struct goroutine *goroutine, uint32_t number)
{
    for (uint32_t left = 0; left != number;) {
        left = goroutine->region;
        struct region *region = &reading->regions.items[left - 1];
        region->is_overtaken = true;
        reading->misplaced_ends += left != number;
        goroutine->region = region->outer;
    }
}

static void end_region(struct go_reading *reading, struct goroutine *goroutine,
                       const struct go_event *event)
{
    uint64_t key = region_key(reading, goroutine, event);
    uint32_t number = map_get(&reading->open_regions, key);
    if (!number) /* the region began before the trace, or has ended already */
        return;
    const struct region *region = &reading->regions.items[number - 1];
    if (region->namesake)
        map_put(&reading->open_regions, key, region->namesake);
    else
        map_remove(&reading->open_regions, key);
    if (!region->is_overtaken)
        step_out_of(reading, goroutine, number);
    leave(reading, id_of_region(number), SPAN_EXIT);
}

static void add_log(struct go_reading *reading, const struct goroutine *goroutine,
                    const struct go_event *event)
{
    struct strings *strings = reading->capture->strings;
    struct buf *fields = &reading->scratch;
    buf_truncate(fields, 0);
    buf_add_char(fields, '{');
    json_add_string_member(fields, "category",
                           strings_get(strings, string_of(reading, event->args[1])));
    json_add_string_member(fields, "message",
                           strings_get(strings, string_of(reading, event->args[2])));
    json_add_integer(fields, "goroutine", (int64_t)goroutine->recorded_id);
    buf_add_char(fields, '}');
    VEC_PUSH(reading->capture->events, .name = strings_add(strings, "log"),
             .fields = strings_add(strings, fields->data), .ts_ns = reading->now_ns);
}

bool replay_annotation(struct go_reading *reading, struct goroutine *goroutine,
                       const struct go_event *event)
{
    if (event->args[0] > INT64_MAX) /* the first argument is always a task's id */
        return false;
    if (event->tag == TAG_TASK_BEGIN)
        begin_task(reading, goroutine, event);
    else if (event->tag == TAG_TASK_END)
        end_task(reading, goroutine, event->args[0]);
    else if (event->tag == TAG_REGION_BEGIN)
        begin_region(reading, goroutine, event);
    else if (event->tag == TAG_REGION_END)
        end_region(reading, goroutine, event);
    else
        add_log(reading, goroutine, event);
    return true;
}
