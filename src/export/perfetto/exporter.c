#include "export/perfetto/exporter.h"

#include "tree/names.h"

size_t first_row_of(row_id process_id, const row_id *ids, size_t count, size_t size)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ids[middle * (size / sizeof *ids)] < process_id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct timeline_row *row_named(struct exporter *exporter, enum section section, uint32_t place,
                               const char *name)
{
    int32_t rank = (int32_t)(section * SECTION_SIZE + place % SECTION_SIZE);
    return timeline_row(&exporter->timeline,
                        (struct track_description){name ? name : "", exporter->group, rank});
}

struct timeline_row *worker_row(struct exporter *exporter, int32_t worker_id, const char *suffix)
{
    const char *runtime = text_of(exporter, model_runtime(exporter->model, worker_id));
    struct buf *name = fresh_text(exporter);
    buf_printf(name, "%s %d", exporter->worker_word, worker_id);
    if (runtime)
        buf_printf(name, " (%s)", runtime);
    buf_add_string(name, suffix);
    return row_named(exporter, SECTION_WORKERS, 2 * (uint32_t)worker_id + !!*suffix, name->data);
}

struct timeline_row *thread_row(struct exporter *exporter, row_id thread_id, const char *suffix)
{
    struct buf *name = fresh_text(exporter);
    add_thread_name(name, exporter->model, thread_id);
    buf_add_string(name, suffix);
    return row_named(exporter, SECTION_THREADS, 2 * thread_id + !!*suffix, name->data);
}
