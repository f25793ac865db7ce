#include "support/stackpulse_writer.h"

#include "support/test.h"

void put_number(struct spool_writer *s, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buf_add_char(s->bytes, (char)(number | 0x80));
    buf_add_char(s->bytes, (char)number);
}

static void put_signed(struct spool_writer *s, int64_t number)
{
    put_number(s, ((uint64_t)number << 1) ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_text(struct spool_writer *s, const char *text)
{
    put_number(s, strlen(text));
    buf_add_string(s->bytes, text);
}

struct spool_writer new_spool(int version, uint64_t start_us)
{
    struct spool_writer s = {new_buf(), version};
    buf_printf(s.bytes, "SPULSE%d", version);
    buf_add_char(s.bytes, '\0');
    put_number(&s, start_us);
    put_number(&s, version >= 4 ? 1000000 : 1000);
    if (version >= 4)
        put_number(&s, 0); /* no moment on both clocks */
    return s;
}

const char *save_spool(const struct spool_writer *s, const char *path)
{
    return write_bytes(path, s->bytes->data, s->bytes->length);
}

uint32_t put_mapping(struct spool_writer *s, struct mapped mapped)
{
    put_number(s, mapped.jit_symbol ? 9 : 1);
    put_number(s, s->mappings);
    put_signed(s, mapped.pid);
    put_number(s, mapped.start);
    put_number(s, mapped.start + mapped.length);
    put_number(s, mapped.file_offset);
    put_number(s, mapped.inode);
    for (int i = 0; s->version >= 3 && i < 3; i++)
        put_number(s, 254);
    put_number(s, 0); /* not the kernel's */
    put_text(s, mapped.path);
    if (mapped.jit_symbol) {
        put_number(s, 1);
        put_number(s, mapped.start);
        put_number(s, mapped.start + mapped.length / 2);
        put_text(s, mapped.jit_symbol);
    }
    return s->mappings++;
}

static uint32_t put_definition(struct spool_writer *s, uint64_t tag, uint32_t *count,
                               uint64_t first, uint64_t second)
{
    put_number(s, tag);
    put_number(s, *count);
    put_number(s, first);
    put_number(s, second);
    return (*count)++;
}

uint32_t put_frame(struct spool_writer *s, uint64_t kind, uint64_t address)
{
    return put_definition(s, 2, &s->frames, kind, address);
}

uint32_t put_node(struct spool_writer *s, uint32_t parent, uint32_t frame)
{
    return put_definition(s, 3, &s->nodes, parent, frame);
}

uint32_t put_thread(struct spool_writer *s, int pid, uint32_t tid)
{
    return put_definition(s, 4, &s->threads, 2 * (uint64_t)pid, tid);
}

void put_sample(struct spool_writer *s, int64_t delta_ns, uint32_t thread, uint32_t leaf)
{
    put_number(s, 5);
    put_signed(s, delta_ns);
    put_number(s, thread);
    put_number(s, leaf);
}

void put_sample_at(struct spool_writer *s, uint32_t thread, uint32_t frame)
{
    put_sample(s, 1000000, thread, put_node(s, NO_PARENT, frame));
}

void put_retired_process(struct spool_writer *s, int pid)
{
    put_number(s, 7);
    put_signed(s, pid);
}

void put_retired_mapping(struct spool_writer *s, uint32_t mapping)
{
    put_number(s, 8);
    put_number(s, mapping);
}
