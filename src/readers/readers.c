#include "readers/calltrace/calltrace.h"
#include "readers/dial9/dial9.h"
#include "readers/fxt/fxt.h"
#include "readers/ghc/ghc.h"
#include "readers/go/go.h"
#include "readers/jfr/jfr.h"
#include "readers/perf/perf.h"
#include "readers/reader.h"
#include "readers/stackpulse/stackpulse.h"

#include <inttypes.h>

/* Text comes last: it has no magic number to go by. */
static const struct reader *const readers[] = {&dial9_reader,     &stackpulse_reader, &ghc_reader,
                                               &go_reader,        &jfr_reader,        &fxt_reader,
                                               &calltrace_reader, &perf_reader};

const char reader_format_names[] = "dial9, Go trace, JFR, GHC eventlog, perf script, stackpulse, "
                                   "calltrace-rs and magic-trace files";

const struct reader *reader_for(struct bytes head)
{
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (readers[i]->recognises(head))
            return readers[i];
    }
    return NULL;
}

bool reader_expects(const char *path)
{
    return dial9_names_sealed_segment(path);
}

void reader_count_events(struct capture *capture, str_id name, int64_t count)
{
    if (count > 0)
        VEC_PUSH(capture->event_types, .name = name, .count = count);
    capture->inputs.items[0].events += count;
}

void reader_note_ending(struct capture *capture, const struct stream *stream, int64_t cut_offset)
{
    if (stream_end(stream) == STREAM_COMPLETE && cut_offset == NULL_INT)
        return;
    int64_t offset = cut_offset == NULL_INT ? stream_offset(stream) : cut_offset;
    capture_note_loss(capture);
    if (stream_end(stream) == STREAM_DAMAGED)
        capture_add_problem(capture, "corrupt", 1, offset,
                            "%s near byte %" PRId64 "; the events just before it may be wrong",
                            stream_damage(stream), offset);
    else
        capture_add_problem(capture, "truncated", 1, offset,
                            "truncated at byte %" PRId64 "; every whole event before it is kept",
                            offset);
}
