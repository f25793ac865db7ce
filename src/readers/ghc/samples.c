/*
 * Stack samples: the runtime's own, of cost centres, and ghc-stack-profiler's, which are
 * messages inside user binary events.
 *
 * The profiler has two layouts and no version. Up to 0.2 a stack is leaf first, and a
 * location names its function. From 0.3 it is root first, and the entry names it.
 */
#include "readers/ghc/reading.h"
#include "text/text.h"

enum message {
    MESSAGE_LAST_PIECE = 0xffca,
    MESSAGE_PIECE = 0xffcb,
    MESSAGE_STRING = 0xffcc,
    MESSAGE_LOCATION = 0xffcd,
};

enum entry { ENTRY_INFO_TABLE = 1, ENTRY_ANNOTATION, ENTRY_LOCATED };

enum { OLD_LOCATION_BYTES = 34, NEW_LOCATION_BYTES = 26 };

static void take_location(struct ghc_reading *reading, struct cursor *message, size_t length)
{
    if (length != OLD_LOCATION_BYTES && length != NEW_LOCATION_BYTES) {
        reading->malformed++;
        return;
    }
    reading->layout = length == OLD_LOCATION_BYTES ? LAYOUT_OLD : LAYOUT_NEW;
    uint64_t id = take_uint(message, 8);
    map_put(&reading->locations, id, keep(reading, message));
}

static void take_string(struct ghc_reading *reading, struct cursor *message)
{
    uint64_t id = take_uint(message, 8);
    take_uint(message, 2); /* its length, but in code points */
    if (message->fault)
        reading->malformed++;
    else
        map_put(&reading->strings, id, keep(reading, message));
}

/* Other programs' binary events are left alone. */
void take_profiler_message(struct ghc_reading *reading, struct log_event *event)
{
    struct cursor message = event->payload;
    size_t length = (size_t)(message.end - message.at);
    uint64_t kind = take_uint(&message, 2);
    if (kind == MESSAGE_LAST_PIECE || kind == MESSAGE_PIECE)
        VEC_PUSH(reading->steps, event->ts_ns, .kept = keep(reading, &event->payload),
                 .tag = event->tag);
    else if (kind == MESSAGE_STRING)
        take_string(reading, &message);
    else if (kind == MESSAGE_LOCATION)
        take_location(reading, &message, length);
}

static bool has_stack_pieces(const struct ghc_reading *reading)
{
    VEC_EACH (step, reading->steps) {
        if (step->tag == TAG_USER_BINARY)
            return true;
    }
    return false;
}

void settle_layout(struct ghc_reading *reading)
{
    const char *chosen = reading->recording->options.stack_layout;
    if (chosen)
        reading->layout = text_equal(chosen, "old") ? LAYOUT_OLD : LAYOUT_NEW;
    if (reading->layout != LAYOUT_UNKNOWN || !has_stack_pieces(reading))
        return;
    reading->layout = LAYOUT_NEW;
    capture_add_problem(reading->capture, "assumed_stack_order", 1, NULL_INT,
                        "nothing shows which end of a stack is its leaf, so ghc-stack-profiler "
                        "0.3 or later is assumed");
}

static uint64_t take_entry(struct ghc_reading *reading, struct cursor *piece)
{
    uint64_t kind = take_uint(piece, 1);
    uint64_t id = take_uint(piece, 8);
    bool has_two_ids = kind == ENTRY_LOCATED && reading->layout == LAYOUT_NEW;
    uint64_t last_id = has_two_ids ? take_uint(piece, 8) : id;
    if (kind < ENTRY_INFO_TABLE || kind > ENTRY_LOCATED)
        cursor_fail(piece, CURSOR_INVALID);
    if (piece->fault)
        return 0;
    if (kind == ENTRY_LOCATED)
        return located_frame(reading, id, last_id);
    return kind == ENTRY_INFO_TABLE ? info_table_frame(reading, id) : annotation_frame(reading, id);
}

static void reverse(uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        uint64_t key = keys[i];
        keys[i] = keys[count - 1 - i];
        keys[count - 1 - i] = key;
    }
}

static int32_t worker_of(uint64_t capability)
{
    return capability < NO_CAPABILITY ? (int32_t)capability : NULL_SMALL;
}

static void add_wall_sample(struct replay *replay, int64_t ts_ns, uint64_t capability)
{
    struct partial_stack *stack = &replay->stack;
    if (replay->reading->layout == LAYOUT_NEW)
        reverse(stack->keys.items, stack->keys.count);
    VEC_PUSH(replay->capture->samples, ts_ns, .task_id = stack->thread, .weight = 1,
             .chain_id = recording_add_chain(replay->reading->recording, stack->keys.items,
                                             stack->keys.count),
             .worker_id = worker_of(capability), .source = SOURCE_WALL,
             .event = strings_add(replay->capture->strings, "ghc-stack-profiler"),
             .thread_state = thread_state_of(replay, stack->thread));
}

/* One thread writes every sample, so in time order the pieces of a stack are adjacent. */
void replay_stack_piece(struct replay *replay, const struct step *step)
{
    struct partial_stack *stack = &replay->stack;
    struct cursor piece = kept_payload(replay->reading, (uint32_t)step->kept);
    bool is_last = take_uint(&piece, 2) == MESSAGE_LAST_PIECE;
    uint64_t capability = take_uint(&piece, 4);
    uint32_t thread = (uint32_t)take_uint(&piece, 4);
    if (!stack->is_open || stack->thread != thread) {
        replay->reading->malformed += stack->is_open;
        stack->keys.count = 0;
        stack->thread = thread;
        stack->is_damaged = false;
    }
    for (uint64_t left = take_uint(&piece, 2); left > 0 && !piece.fault; left--)
        VEC_ADD(stack->keys, take_entry(replay->reading, &piece));
    stack->is_damaged |= piece.fault || piece.at < piece.end;
    stack->is_open = !is_last;
    if (is_last && stack->is_damaged)
        replay->reading->malformed++;
    else if (is_last)
        add_wall_sample(replay, step->ts_ns, capability);
}

/* The timer samples every capability. An idle one is in the cost centre IDLE. */
static bool is_idle(const struct replay *replay, uint64_t leaf_key)
{
    const struct capture *capture = replay->capture;
    str_id name = capture->symbols.items[leaf_key - 1].name;
    return text_equal(strings_get(capture->strings, name), "IDLE.IDLE");
}

void replay_cost_centre_sample(struct replay *replay, const struct step *step)
{
    struct ghc_reading *reading = replay->reading;
    struct cursor sample = kept_payload(reading, (uint32_t)step->kept);
    uint64_t capability = take_uint(&sample, 4);
    take_uint(&sample, 8); /* the tick's number */
    size_t depth = take_uint(&sample, 1);
    struct cursor ids = cursor_over(cursor_take(&sample, 4 * depth));
    if (sample.fault) {
        reading->malformed++;
        return;
    }
    uint64_t keys[UINT8_MAX];
    for (size_t i = 0; i < depth; i++)
        keys[i] = cost_centre_frame(reading, take_uint(&ids, 4));
    if (depth == 0)
        keys[depth++] = root_frame(reading);
    VEC_PUSH(replay->capture->samples, step->ts_ns, .task_id = NULL_INT, .weight = 1,
             .chain_id = recording_add_chain(reading->recording, keys, depth),
             .worker_id = worker_of(capability),
             .source = is_idle(replay, keys[0]) ? SOURCE_OTHER : SOURCE_CPU,
             .event = strings_add(replay->capture->strings, "cost-centre"));
}
