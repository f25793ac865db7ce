#include "derive/pair/stacks.h"

#include "base/limits.h"
#include "containers/sort.h"
#include "memory/growth.h"

/* Sorts the symbols by key, and the functions inlined at one from the innermost out. */
void index_symbols(struct pairing *pairing)
{
    struct capture *capture = pairing->capture;
    keyed_vec order = {0};
    for (size_t i = 0; i < capture->symbols.count; i++) {
        /* Each segment repeats the symbols. Of equal ones, the first that has a name is used. */
        const struct symbol *symbol = &capture->symbols.items[i];
        VEC_PUSH(order, -2 * (int64_t)symbol->inline_depth + !symbol->name, i);
    }
    sort_keyed(order.items, order.count);
    __typeof__(capture->symbols) sorted = {0};
    VEC_EACH (entry, order)
        VEC_ADD(sorted, capture->symbols.items[entry->value]);
    VEC_SORT(sorted, key);
    VEC_RELEASE(capture->symbols);
    VEC_ABSORB(capture->symbols, sorted);
    VEC_RELEASE(order);
    for (size_t i = capture->symbols.count; i-- > 0;)
        map_put(&pairing->symbol_runs, capture->symbols.items[i].key, (uint32_t)i + 1);
}

static int32_t known_or_null(int32_t number)
{
    return number > 0 ? number : NULL_SMALL;
}

static void add_frame(struct pairing *pairing, const struct symbol *symbol)
{
    struct model *model = pairing->model;
    growth_spend_text(strings_length(&model->strings, symbol->name) +
                      strings_length(&model->strings, symbol->file) +
                      strings_length(&model->strings, symbol->module));
    VEC_PUSH(model->frames, .frame_id = (row_id)model->frames.count + 1,
             .address = symbol->address || !symbol->key ? (int64_t)symbol->address : NULL_INT,
             .symbol = symbol->name, .module = symbol->module, .file = symbol->file,
             .line = known_or_null(symbol->line), .col = known_or_null(symbol->col),
             .function_line = known_or_null(symbol->function_line),
             .inline_depth = symbol->inline_depth, .language = symbol->language,
             .origin = symbol->origin, .flags = symbol->flags);
    /* Names such as [truncated stack] are the recorder's, not the program's. */
    if (symbol->name && *model_text(model, symbol->name) != '[')
        capture_note_feature(pairing->capture, FEATURE_SYMBOLS);
}

static void add_frames_at(struct pairing *pairing, uint64_t key)
{
    uint32_t number = map_get(&pairing->symbol_runs, key);
    if (!number) {
        add_frame(pairing, &(struct symbol){.key = key, .address = key});
        return;
    }
    int32_t last_depth = NULL_SMALL;
    VEC_EACH_FROM (symbol, pairing->capture->symbols, number - 1) {
        if (symbol->key != key)
            break;
        if (symbol->inline_depth != last_depth)
            add_frame(pairing, symbol);
        last_depth = symbol->inline_depth;
    }
}

/* The frames of one key have consecutive ids, from the innermost on. */
row_id frame_of(struct pairing *pairing, uint64_t key)
{
    row_id first = map_get(&pairing->frame_runs, key);
    if (!first) {
        first = (row_id)pairing->model->frames.count + 1;
        add_frames_at(pairing, key);
        map_put(&pairing->frame_runs, key, first);
        map_put(&pairing->frame_run_ends, first, (row_id)pairing->model->frames.count);
    }
    return first;
}

/* False if it is too deep to keep whole. */
static bool add_stack_frames(struct pairing *pairing, row_id stack_id, struct interned chain)
{
    const uint64_t *keys = chain.bytes;
    int32_t depth = 0;
    for (size_t i = 0; i < chain.length / sizeof *keys; i++) {
        row_id first = frame_of(pairing, keys[i]);
        row_id last = map_get(&pairing->frame_run_ends, first);
        for (row_id frame_id = first; frame_id <= last; frame_id++) {
            if (depth == DEEPEST_STACK)
                return false;
            VEC_PUSH(pairing->model->stack_frames, .stack_id = stack_id, .frame_id = frame_id,
                     .depth = depth++);
        }
    }
    return true;
}

row_id stack_of(struct pairing *pairing, uint32_t chain_id)
{
    struct model *model = pairing->model;
    row_id stack_id = map_get(&pairing->stack_ids, chain_id);
    if (stack_id || !chain_id)
        return stack_id;
    struct interned chain = interner_get(&pairing->recording->chains, chain_id);
    if (chain.length == 0)
        return 0;
    stack_id = (row_id)model->stacks.count + 1;
    map_put(&pairing->stack_ids, chain_id, stack_id);
    size_t leaf = model->stack_frames.count;
    pairing->cut_stacks += !add_stack_frames(pairing, stack_id, chain);
    VEC_PUSH(model->stacks, .stack_id = stack_id,
             .leaf_frame_id = model->stack_frames.items[leaf].frame_id);
    return stack_id;
}

void add_work_stacks(struct pairing *pairing)
{
    VEC_SORT(pairing->capture->work_stacks, start_ns);
    VEC_EACH (raw, pairing->capture->work_stacks)
        VEC_PUSH(pairing->model->work_stacks, .process_id = pairing->process.process_id,
                 .task_id = raw->task_id + pairing->shift.task, .start_ns = raw->start_ns,
                 .dur_ns = raw->dur_ns, .occasion = raw->occasion,
                 .stack_id = stack_of(pairing, raw->chain_id));
    VEC_RELEASE(pairing->capture->work_stacks);
}

void note_cut_stacks(struct pairing *pairing)
{
    if (pairing->cut_stacks > 0)
        capture_add_problem(pairing->capture, "deep_stack", pairing->cut_stacks, NULL_INT,
                            "stacks of more than %d frames keep only that many, from the leaf",
                            DEEPEST_STACK);
}
