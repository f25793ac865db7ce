/* Expands call chains into stacks and frames, once for each distinct chain and address. */
#include "base/sort.h"
#include "derive/pair/pairing.h"

/* Sorts the symbols by address, and the functions inlined at an address from the innermost out. */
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
    VEC_SORT(sorted, address);
    VEC_RELEASE(capture->symbols);
    VEC_ABSORB(capture->symbols, sorted);
    VEC_RELEASE(order);
    for (size_t i = capture->symbols.count; i-- > 0;)
        map_put(&pairing->symbol_runs, capture->symbols.items[i].address, (uint32_t)i + 1);
}

static void add_frame(struct pairing *pairing, const struct symbol *symbol)
{
    struct model *model = pairing->model;
    VEC_PUSH(model->frames, .frame_id = (row_id)model->frames.count + 1,
             .address = (int64_t)symbol->address, .symbol = symbol->name, .module = symbol->module,
             .file = symbol->file, .line = symbol->line, .col = NULL_SMALL,
             .function_line = NULL_SMALL, .inline_depth = symbol->inline_depth);
    if (symbol->name)
        capture_note_feature(pairing->capture, FEATURE_SYMBOLS);
}

static void add_frames_at(struct pairing *pairing, uint64_t address)
{
    uint32_t number = map_get(&pairing->symbol_runs, address);
    if (!number) {
        add_frame(pairing, &(struct symbol){.address = address, .line = NULL_SMALL});
        return;
    }
    int32_t last_depth = NULL_SMALL;
    VEC_EACH_FROM (symbol, pairing->capture->symbols, number - 1) {
        if (symbol->address != address)
            break;
        if (symbol->inline_depth != last_depth)
            add_frame(pairing, symbol);
        last_depth = symbol->inline_depth;
    }
}

/* The frames of one address have consecutive ids. */
struct frame_run {
    row_id first, last;
};

static struct frame_run frames_at(struct pairing *pairing, uint64_t address)
{
    const struct model *model = pairing->model;
    struct frame_run run = {.first = map_get(&pairing->frame_runs, address)};
    if (!run.first) {
        run.first = (row_id)model->frames.count + 1;
        map_put(&pairing->frame_runs, address, run.first);
        add_frames_at(pairing, address);
    }
    run.last = run.first;
    while (run.last < model->frames.count &&
           model->frames.items[run.last].address == (int64_t)address)
        run.last++;
    return run;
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
    const uint64_t *addresses = chain.bytes;
    for (size_t i = 0; i < chain.length / sizeof *addresses; i++) {
        struct frame_run run = frames_at(pairing, addresses[i]);
        for (row_id frame_id = run.first; frame_id <= run.last; frame_id++)
            VEC_PUSH(model->stack_frames, stack_id, frame_id,
                     (int32_t)(model->stack_frames.count - leaf));
    }
    VEC_PUSH(model->stacks, stack_id, .leaf_frame_id = model->stack_frames.items[leaf].frame_id);
    return stack_id;
}
