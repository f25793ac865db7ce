/*
 * The interface of a file format. To add one, write a reader and list it in readers.c.
 *
 * 1. For each process, call recording_add_capture() with a `struct format`, which says how to
 *    record what is missing. ghc/ is an example with workers, and stackpulse/ one without.
 * 2. Add events to the capture, and call capture_note_feature() for each kind seen. What is not
 *    noted is reported as not measured, never as zero.
 * 3. Make damage a problem of the capture, and end with reader_note_ending().
 * 4. Add a real recording to samples/, a case to cuts_test.c, a target and a dictionary to
 *    tests/fuzz/, and a row to docs/recording.md. Later stages need no change.
 */
#pragma once

#include "input/stream.h"
#include "model/capture.h"

/* How many bytes a reader gets to recognise its format by, unless the file is shorter. */
enum { READER_HEAD_BYTES = 4096 };

struct reader {
    /* True for its format in any version, so that read() can refuse a version by name. */
    bool (*recognises)(struct bytes head);

    /*
     * Adds a capture for each process in the stream. Damage is no failure: what came
     * before it is kept, and it becomes a problem of the capture. Errors leave out the path.
     */
    bool (*read)(struct stream *stream, const char *path, struct recording *recording,
                 struct error *err);

    /* Its files need nothing of each other, and its captures hold ids only where adopt.c looks. */
    bool reads_side_by_side;
};

/* NULL when no reader knows the format. */
const struct reader *reader_for(struct bytes head);

/* Whether a file in a directory has a name that a recorder gives: then it is no stray. */
bool reader_expects(const char *path);

/* The formats, for a message. */
extern const char reader_format_names[];

static inline bool bytes_start_with(struct bytes bytes, const void *prefix, size_t length)
{
    return bytes_hold(bytes, 0, prefix, length);
}

/* Adds to `event_types`, and to the file's total. A count of 0 adds nothing. */
void reader_count_events(struct capture *capture, str_id name, int64_t count);

/*
 * Call when the stream is used up, with the offset of any record that it ends in
 * the middle of, or NULL_INT. Adds a problem if the file is cut or cannot be unpacked.
 */
void reader_note_ending(struct capture *capture, const struct stream *stream, int64_t cut_offset);
