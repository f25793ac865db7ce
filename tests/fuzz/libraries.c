/* A library file, given as the one item of a config's `libraries`, and then used on a recording. */
#include "base/hash.h"
#include "fuzz/fuzz.h"

enum { INPUTS_A_RUN = 32 };

static const char *write_config(struct bytes library)
{
    struct buf config = {0};
    buf_add_string(&config, "libraries:\n- ");
    for (size_t i = 0; i < library.length; i++) {
        buf_add(&config, &library.data[i], 1);
        if (library.data[i] == '\n')
            buf_add_string(&config, "  ");
    }
    const char *path =
        fuzz_write("config.yaml", (struct bytes){(const uint8_t *)config.data, config.length});
    buf_release(&config);
    return path;
}

static bool is_accepted(const char *path)
{
    struct yaml_file file;
    struct libraries libraries = {0};
    struct error err;
    bool ok = yaml_file_load(&file, path, &err) && libraries_configure(&libraries, file.root, &err);
    libraries_release(&libraries);
    yaml_file_release(&file);
    return ok;
}

void fuzz_libraries(struct bytes input)
{
    static const char *const runs[] = {
        "seeds/pool.trace --config config.yaml",
        "seeds/pool.jfr --config config.yaml",
        "seeds/pool.bin --config config.yaml",
    };
    uint64_t choice = hash_bytes(input.data, input.length);
    if (is_accepted(write_config(input)) && choice % INPUTS_A_RUN == 0)
        fuzz_run(&analyze_command, runs[choice / INPUTS_A_RUN % COUNT_OF(runs)]);
}
