/* A compressed file or an archive: listed, and then read member by member. */
#include "fuzz/fuzz.h"
#include "load/listing.h"

#include <string.h>

void fuzz_archive(struct bytes input)
{
    const char *path = fuzz_write("packed", input);
    found_files files = {0};
    struct error err;
    fuzz_require(discover_files(&path, 1, &files, &err), "the file is there");
    list_members(&files);
    VEC_EACH (file, files) {
        struct buf contents = {0};
        fuzz_require(strncmp(file->path, path, strlen(path)) == 0 && !strstr(file->path, "/../"),
                     "no name leads out of its archive");
        read_member(file->path, &contents);
        buf_release(&contents);
    }
    found_files_release(&files);
    fuzz_derive(path);
}
