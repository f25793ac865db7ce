#include "model/adopt.h"

#include "model/table.h"
#include "threads/milestone.h"
#include "threads/parallel.h"

void part_init(struct recording_part *part, const struct recording *whole)
{
    *part = (struct recording_part){
        {.strings = &part->strings, .field_sets = &part->field_sets, .options = whole->options}};
}

static void renumber(const struct recording_part *part, str_id *id)
{
    *id = part->string_ids.items[*id];
}

/* Sites and sets of fields share an interner, and differ in length. */
static void renumber_field_set(const struct recording_part *part, struct interned set)
{
    if (set.length == sizeof(struct span_site)) {
        struct span_site *site = (struct span_site *)set.bytes;
        renumber(part, &site->name);
        renumber(part, &site->source_loc);
    }
    struct span_field *fields = (struct span_field *)set.bytes;
    for (size_t i = 0; i < set.length / sizeof *fields; i++) {
        renumber(part, &fields[i].key);
        renumber(part, &fields[i].value);
    }
}

struct adoption {
    struct recording *whole;
    struct recording_part *parts;
    size_t count;
    struct milestone have_strings; /* counts the parts whose strings are done */
};

static void number_strings(void *context)
{
    struct adoption *adoption = context;
    for (size_t i = 0; i < adoption->count; i++) {
        struct recording_part *part = &adoption->parts[i];
        VEC_EXTEND(part->string_ids, part->strings.interner.entries.count + 1);
        interner_add_all(&adoption->whole->strings->interner, &part->strings.interner,
                         part->string_ids.items + 1);
        milestone_reach(&adoption->have_strings, i + 1, false);
    }
}

static void number_in_whole(struct recording *whole, struct recording_part *part)
{
    VEC_EXTEND(part->chain_ids, part->recording.chains.entries.count + 1);
    VEC_EXTEND(part->field_set_ids, part->field_sets.entries.count + 1);
    interner_add_all(&whole->chains, &part->recording.chains, part->chain_ids.items + 1);
    VEC_EACH (set, part->field_sets.entries)
        renumber_field_set(part, *set);
    interner_add_all(whole->field_sets, &part->field_sets, part->field_set_ids.items + 1);
    VEC_EACH (capture, part->recording.captures) {
        (*capture)->strings = whole->strings;
        (*capture)->wakes.store = (*capture)->span_events.store = &whole->log_store;
        VEC_ADD(whole->captures, *capture);
    }
}

/* Sets of fields hold string ids, so each part waits until its strings are numbered. */
static void number_rest(void *context)
{
    struct adoption *adoption = context;
    for (size_t i = 0; i < adoption->count; i++) {
        milestone_wait(&adoption->have_strings, i);
        number_in_whole(adoption->whole, &adoption->parts[i]);
    }
}

static void renumber_rows(const struct recording_part *part, enum table_id id, void *rows,
                          size_t count)
{
    EACH_COLUMN (column, &tables[id]) {
        for (size_t i = 0; column->storage == STORED_TEXT && i < count; i++)
            renumber(part, (str_id *)((char *)rows + i * tables[id].row_size + column->offset));
    }
}

static void renumber_tables(const struct recording_part *part, struct capture *capture)
{
#define RENUMBER(list) renumber_rows(part, TABLE_##list, capture->list.items, capture->list.count)
    RENUMBER(inputs);
    RENUMBER(problems);
    RENUMBER(metadata);
    RENUMBER(event_types);
    RENUMBER(counters);
    RENUMBER(events);
#undef RENUMBER
    renumber_rows(part, TABLE_processes, &capture->process, 1);
    renumber(part, &capture->segment.boot_id);
    renumber(part, &capture->segment.series);
    for (size_t i = 0; i < ORIGIN_PARTS; i++)
        renumber(part, &capture->segment.origin[i]);
    VEC_EACH (member, capture->members)
        renumber(part, &member->runtime);
}

static void renumber_stacks(const struct recording_part *part, struct capture *capture)
{
    VEC_EACH (sample, capture->samples) {
        sample->chain_id = part->chain_ids.items[sample->chain_id];
        renumber(part, &sample->thread_name);
        renumber(part, &sample->event);
    }
    VEC_EACH (event, capture->heap_events)
        event->chain_id = part->chain_ids.items[event->chain_id];
    VEC_EACH (symbol, capture->symbols) {
        str_id *ids[] = {&symbol->name,     &symbol->module, &symbol->file,
                         &symbol->language, &symbol->origin, &symbol->flags};
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            renumber(part, ids[i]);
    }
}

static void renumber_span_event(void *row, void *context)
{
    const struct recording_part *part = context;
    struct span_event *event = row;
    event->site = part->field_set_ids.items[event->site];
    event->field_set = part->field_set_ids.items[event->field_set] % (1U << INTERNED_ID_BITS);
}

static void renumber_events(struct recording_part *part, struct capture *capture)
{
    VEC_EACH (lane, capture->lanes) {
        VEC_SCAN (mark, lane->marks) {
            if (!mark_is_park_or_unpark(mark))
                renumber(part, &mark->spawn_loc); /* or its stop_reason */
        }
    }
    VEC_SCAN (event, capture->task_events)
        renumber(part, &event->spawn_loc);
    log_visit(&capture->span_events, sizeof(struct span_event), renumber_span_event, part);
}

static void finish_part(void *parts, size_t index)
{
    struct recording_part *part = (struct recording_part *)parts + index;
    VEC_EACH (capture, part->recording.captures) {
        renumber_tables(part, *capture);
        renumber_stacks(part, *capture);
        renumber_events(part, *capture);
    }
    part->recording.captures.count = 0;
    recording_release(&part->recording);
    strings_release(&part->strings);
    interner_release(&part->field_sets);
    VEC_RELEASE(part->string_ids);
    VEC_RELEASE(part->chain_ids);
    VEC_RELEASE(part->field_set_ids);
}

void adopt_parts(struct recording *whole, struct recording_part *parts, size_t count)
{
    static job_fn *const jobs[] = {number_strings, number_rest};
    struct adoption adoption = {whole, parts, count};
    milestone_init(&adoption.have_strings, 0);
    run_all(jobs, COUNT_OF(jobs), &adoption);
    milestone_release(&adoption.have_strings);
    run_each(finish_part, count, parts);
}
