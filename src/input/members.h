/* The members of a tar or zip archive, one after another, each as a stream. */
#pragma once

#include "input/stream.h"

enum member_kind { MEMBER_FILE, MEMBER_DIRECTORY, MEMBER_LINK, MEMBER_SPECIAL };

/* Its texts are as the archive has them, and valid until the next member. */
struct member {
    enum member_kind kind;
    const char *name;
    const char *target; /* of a link */
    bool is_hard_link;  /* whose target starts from the archive's root */
    int64_t bytes;
};

struct members;

bool starts_archive(struct bytes head);

/* Borrows a stream that holds an archive. None of the stream may have been consumed. */
struct members *members_open(struct stream *stream, const char *path);
void members_close(struct members *members);

/* Moves to the next member. False after the last one that can be found. */
bool members_next(struct members *members, struct member *member);

/* The bytes of the current member. Close it before the next. */
struct stream *members_stream(struct members *members);

/* Call it after the last member. Returns NULL unless members may have been lost or changed. */
const char *members_damage(const struct members *members);
