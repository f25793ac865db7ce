/* Mends what would have a parser refuse nearly every mutation: lengths and checksums. */
#include "export/protobuf.h"
#include "fuzz/fuzz.h"
#include "input/stream.h"
#include "readers/jfr/chunk.h"
#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* One mutation in this many is left as it is, so that the refusals are reached too. */
enum { UNMENDED = 8 };

struct go_batch {
    const uint8_t *length; /* where it is written */
    struct bytes contents;
};

static size_t list_go_batches(struct bytes trace, struct go_batch *batches, size_t most)
{
    enum { HEADER_BYTES = 16, BATCH = 1, NUMBERS_BEFORE_LENGTH = 3 };
    struct cursor cursor = cursor_over(trace);
    cursor_take(&cursor, HEADER_BYTES);
    size_t count = 0;
    while (cursor.at < cursor.end && count < most) {
        if (cursor_uint(&cursor, 1) != BATCH)
            continue;
        for (int i = 0; i < NUMBERS_BEFORE_LENGTH; i++)
            cursor_leb128(&cursor);
        batches[count].length = cursor.at;
        batches[count].contents = cursor_take(&cursor, cursor_leb128(&cursor));
        count += !cursor.fault;
    }
    return count;
}

static size_t mutate_go_batch(uint8_t *data, size_t size, size_t capacity, unsigned choice)
{
    enum { MOST_GROWTH = 256 };
    struct go_batch batches[64];
    size_t count = list_go_batches((struct bytes){data, size}, batches, COUNT_OF(batches));
    if (count == 0 || size + MOST_GROWTH + LONGEST_LEB128 > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    struct go_batch batch = batches[choice % count];
    const uint8_t *rest = batch.contents.data + batch.contents.length;
    struct buf contents = {0}, trace = {0};
    buf_add(&contents, batch.contents.data, batch.contents.length);
    buf_repeat(&contents, 0, MOST_GROWTH);
    size_t length =
        LLVMFuzzerMutate((uint8_t *)contents.data, MAX(batch.contents.length, 1), contents.length);
    buf_add(&trace, data, (size_t)(batch.length - data));
    proto_packed(&trace, (int64_t)length);
    buf_add(&trace, contents.data, length);
    buf_add(&trace, rest, (size_t)(data + size - rest));
    size = trace.length;
    memcpy(data, trace.data, size);
    buf_release(&contents);
    buf_release(&trace);
    return size;
}

static void mend_tar_checksums(uint8_t *data, size_t size)
{
    enum { BLOCK_BYTES = 512, SUM_OFFSET = 148, SUM_BYTES = 8, MAGIC_OFFSET = 257 };
    for (uint8_t *block = data; (size_t)(data + size - block) >= BLOCK_BYTES;
         block += BLOCK_BYTES) {
        if (!bytes_hold((struct bytes){block, BLOCK_BYTES}, MAGIC_OFFSET, "ustar", strlen("ustar")))
            continue;
        memset(block + SUM_OFFSET, ' ', SUM_BYTES);
        unsigned sum = 0;
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            sum += block[i];
        snprintf((char *)block + SUM_OFFSET, SUM_BYTES, "%06o", sum);
    }
}

/* Changes one record of the first chunk, and then its size and the chunk's. */
static size_t mutate_jfr_record(uint8_t *data, size_t size, size_t capacity, unsigned choice)
{
    enum { HEADER_BYTES = 68, SIZE_OFFSET = 8, MOST_GROWTH = 64 };
    if (size <= HEADER_BYTES || size + MOST_GROWTH + LONGEST_LEB128 > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    struct cursor records = cursor_over((struct bytes){data + HEADER_BYTES, size - HEADER_BYTES});
    const uint8_t *starts[256];
    size_t count = 0;
    for (; count < COUNT_OF(starts); count++) {
        starts[count] = records.at;
        jfr_next_record(&records);
        if (records.fault)
            break;
    }
    if (count == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    records = (struct cursor){starts[choice % count], data + size};
    struct cursor record = jfr_next_record(&records);
    struct buf contents = {0}, file = {0};
    buf_add(&contents, record.at, (size_t)(record.end - record.at));
    buf_repeat(&contents, 0, MOST_GROWTH);
    size_t length =
        LLVMFuzzerMutate((uint8_t *)contents.data, contents.length - MOST_GROWTH, contents.length);
    buf_add(&file, data, (size_t)(starts[choice % count] - data));
    buf_add(&file, (uint8_t[]){(uint8_t)(length + 2) | 0x80, (uint8_t)((length + 2) >> 7)}, 2);
    buf_add(&file, contents.data, length);
    buf_add(&file, record.end, (size_t)(data + size - record.end));
    uint64_t chunk_bytes = __builtin_bswap64(__builtin_bswap64(bytes_uint(data + SIZE_OFFSET, 8)) +
                                             file.length - size);
    size = file.length;
    memcpy(data, file.data, size);
    memcpy(data + SIZE_OFFSET, &chunk_bytes, sizeof chunk_bytes);
    buf_release(&contents);
    buf_release(&file);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    const char *mended = seed % UNMENDED ? getenv("T9_FUZZ") : "";
    if (text_equal(mended, "go"))
        return mutate_go_batch(data, size, capacity, seed / UNMENDED);
    if (text_equal(mended, "jfr"))
        return mutate_jfr_record(data, size, capacity, seed / UNMENDED);
    size = LLVMFuzzerMutate(data, size, capacity);
    if (text_equal(mended, "archive"))
        mend_tar_checksums(data, size);
    return size;
}
