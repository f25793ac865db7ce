#include "page/waterfall.h"

#include "containers/sort.h"
#include "text/json.h"

enum { MOST_SPAN_ROWS = 12, MOST_PHASE_ROWS = 16, MOST_SPANS_READ = 100000 };

static size_t slot_at(const struct waterfall *waterfall, int64_t ts_ns)
{
    double share = (double)(ts_ns - waterfall->start_ns) /
                   (double)MAX(waterfall->end_ns - waterfall->start_ns, 1);
    return (size_t)MIN(MAX(share, 0) * WATERFALL_SLOTS, WATERFALL_SLOTS - 1);
}

/* Stacks that differ only inside a library are at the same line. */
static int64_t line_of(const struct model *model, row_id stack_id)
{
    const struct stack *stack = model_stack(model, stack_id);
    return stack && stack->own_frame_id ? -(int64_t)stack->own_frame_id : stack_id;
}

/* Adds a part to the row of similar parts, and returns that row's number. */
static uint32_t add_part(struct waterfall *waterfall, struct waterfall_row part)
{
    struct phase *phase = &part.longest;
    /* Without a line, tasks are alike if they were spawned at one place or have one name. */
    const struct task *task = phase->stack_id ? NULL : model_task(waterfall->model, part.task_id);
    int64_t key[] = {part.parent,
                     phase->state,
                     phase->reason,
                     phase->is_endless,
                     line_of(waterfall->model, phase->stack_id),
                     task ? (task->spawn_loc ? task->spawn_loc : task->name) : part.name};
    uint32_t number = interner_add(&waterfall->keys, key, sizeof key);
    phase->start_ns = MAX(phase->start_ns, waterfall->start_ns);
    phase->end_ns = MAX(MIN(phase->end_ns, waterfall->end_ns), phase->start_ns);
    if (number > waterfall->rows.count)
        VEC_ADD(waterfall->rows, part);
    struct waterfall_row *row = &waterfall->rows.items[number - 1];
    int64_t dur_ns = phase->end_ns - phase->start_ns;
    row->has_other_tasks |= row->task_id != part.task_id;
    if (dur_ns > row->longest.end_ns - row->longest.start_ns) {
        row->longest = *phase;
        row->task_id = part.task_id;
        row->span_id = part.span_id;
    }
    row->total_ns += dur_ns;
    row->count++;
    size_t last = slot_at(waterfall, MAX(phase->end_ns - 1, phase->start_ns));
    for (size_t slot = slot_at(waterfall, phase->start_ns); slot <= last; slot++)
        row->slots[slot / 64] |= UINT64_C(1) << slot % 64;
    return number;
}

void waterfall_add_spans(struct waterfall *waterfall, const struct span *outermost)
{
    const struct span *last = VEC_LAST(waterfall->model->spans);
    struct map numbers = {0};
    for (const struct span *span = outermost; span <= last; span++) {
        if (span->process_id != outermost->process_id || span->start_ns > waterfall->end_ns ||
            span - outermost == MOST_SPANS_READ)
            break;
        uint32_t parent = map_get(&numbers, span->enclosing_id);
        if (!parent && span != outermost)
            continue;
        int64_t end_ns = span->dur_ns != NULL_INT  ? END_NS(span)
                         : span->crosses_loss == 1 ? span->start_ns
                                                   : waterfall->end_ns;
        struct phase phase = {span->start_ns, end_ns, .is_endless = span->dur_ns == NULL_INT};
        map_put(&numbers, span->span_id,
                add_part(waterfall, (struct waterfall_row){parent, span->name, phase, NULL_INT,
                                                           span->span_id}));
        waterfall->steps++;
    }
    map_release(&numbers);
}

void waterfall_add_phases(struct waterfall *waterfall, const phases *own)
{
    VEC_EACH (phase, *own) {
        uint32_t row =
            add_part(waterfall, (struct waterfall_row){.longest = *phase, .task_id = NULL_INT});
        if (phase->state == PATH_WAITING)
            VEC_PUSH(waterfall->waits, phase->start_ns, phase->end_ns, row);
    }
    waterfall->steps += own->count;
}

void waterfall_add_holders(struct waterfall *waterfall)
{
    VEC_EACH (segment, waterfall->model->critical_paths) {
        waterfall->steps += (size_t)segment->segments;
        size_t begun = VEC_COUNT_BELOW(waterfall->waits, start_ns, segment->start_ns + 1);
        const struct own_wait *wait = begun ? &waterfall->waits.items[begun - 1] : NULL;
        if (segment->depth == 0 || !wait || wait->end_ns <= segment->start_ns)
            continue;
        struct phase phase = {segment->start_ns, MIN(END_NS(segment), wait->end_ns),
                              segment->state,    model_poll(waterfall->model, segment->poll_id),
                              segment->stack_id, segment->reason};
        int64_t task_id = segment->state == PATH_UNKNOWN ? NULL_INT : segment->task_id;
        add_part(waterfall, (struct waterfall_row){wait->row, 0, phase, task_id});
    }
}

void waterfall_choose_rows(struct waterfall *waterfall)
{
    keyed_vec order = {0};
    size_t spans = 0, others = 0;
    VEC_EACH (row, waterfall->rows)
        VEC_PUSH(order, row->longest.is_endless && !row->parent ? INT64_MIN : -row->total_ns,
                 (uint64_t)(row - waterfall->rows.items));
    sort_keyed(order.items, order.count);
    VEC_EACH (entry, order) {
        struct waterfall_row *row = &waterfall->rows.items[entry->value];
        bool is_slight =
            row->parent && row->total_ns < (waterfall->end_ns - waterfall->start_ns) / 100;
        row->is_shown =
            row->span_id ? spans++ < MOST_SPAN_ROWS : !is_slight && others++ < MOST_PHASE_ROWS;
    }
    /* A span can be shorter than the sum of its children, so show the parent of every shown row. */
    for (size_t i = waterfall->rows.count; i-- > 0;) {
        const struct waterfall_row *row = &waterfall->rows.items[i];
        if (row->is_shown && row->parent)
            waterfall->rows.items[row->parent - 1].is_shown = true;
    }
    VEC_RELEASE(order);
}

struct subject waterfall_lead(const struct waterfall_row *row, const struct process *process,
                              int64_t task_id)
{
    const struct phase *phase = &row->longest;
    if (row->span_id)
        return (struct subject){SUBJECT_SPAN, row->span_id};
    if (row->parent)
        task_id = row->task_id;
    if (task_id == NULL_INT || phase->state == PATH_UNKNOWN)
        return (struct subject){SUBJECT_NONE};
    if (phase->state != PATH_WAITING && phase->poll)
        return (struct subject){SUBJECT_POLL, phase->poll->poll_id};
    /* A wait is named by a whole microsecond inside it. */
    int64_t at_ns = ((phase->start_ns - process->start_ns) / MICROSECOND + 1) * MICROSECOND;
    if (phase->state == PATH_WAITING && process->start_ns + at_ns < phase->end_ns)
        return (struct subject){SUBJECT_WAIT, task_id, at_ns, process->process_id};
    return (struct subject){SUBJECT_TASK, task_id};
}

void waterfall_add_bars(struct buf *out, const struct waterfall_row *row)
{
    json_open(out, "bars", '[');
    for (int64_t slot = 0, length = 0; slot <= WATERFALL_SLOTS; slot++) {
        if (slot < WATERFALL_SLOTS && row->slots[slot / 64] >> slot % 64 & 1) {
            length++;
        } else if (length > 0) {
            json_add_integer(out, NULL, slot - length);
            json_add_integer(out, NULL, length);
            length = 0;
        }
    }
    buf_add_char(out, ']');
}

void waterfall_release(struct waterfall *waterfall)
{
    VEC_RELEASE(waterfall->rows);
    VEC_RELEASE(waterfall->waits);
    interner_release(&waterfall->keys);
}
