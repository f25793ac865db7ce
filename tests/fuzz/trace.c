/* A reader, carried on through pairing and rollups, and for some inputs through a command. */
#include "base/hash.h"
#include "derive/derive.h"
#include "fuzz/fuzz.h"
#include "load/load.h"
#include "model/check.h"
#include "readers/calltrace/calltrace.h"
#include "readers/dial9/dial9.h"
#include "readers/fxt/fxt.h"
#include "readers/ghc/ghc.h"
#include "readers/go/go.h"
#include "readers/jfr/jfr.h"
#include "readers/perf/perf.h"
#include "readers/stackpulse/stackpulse.h"
#include "text/text.h"

enum { INPUTS_A_COMMAND = 128 };

static const struct reader *reader_named(const char *format)
{
    static const struct {
        const char *name;
        const struct reader *reader;
    } readers[] = {{"dial9", &dial9_reader},
                   {"ghc", &ghc_reader},
                   {"go", &go_reader},
                   {"jfr", &jfr_reader},
                   {"perf", &perf_reader},
                   {"stackpulse", &stackpulse_reader},
                   {"calltrace", &calltrace_reader},
                   {"fxt", &fxt_reader}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        if (text_equal(readers[i].name, format))
            return readers[i].reader;
    }
    fuzz_require(false, "T9_FUZZ names a target");
    return NULL;
}

bool fuzz_derive(const char *path)
{
    static struct config config;
    struct error err;
    if (config.analyzers.count == 0)
        fuzz_require(config_load(&config, NULL, &err), err.message);
    struct model model = {0};
    /* No file of this machine is to be opened for its symbols. */
    struct recording recording = {.strings = &model.strings,
                                  .field_sets = &model.field_sets,
                                  .options = {.sysroot = "seeds", .perf_map_directory = "seeds"}};
    struct load_progress progress = {0};
    struct database_input database = {0};
    bool ok = load_inputs((struct load_request){&path, 1, .progress = &progress}, &recording,
                          &database, &err);
    if (ok && !database.path) {
        derive_tables(&model, &recording, &config.knowledge);
        fuzz_require(model_check(&model, SCHEMA_VERSION, &err), "an import could be restored");
        derive_rollups(&model);
    }
    database_input_release(&database);
    recording_release(&recording);
    model_release(&model);
    return ok;
}

void fuzz_trace(struct bytes input, const char *format)
{
    struct bytes head = {input.data, MIN(input.length, READER_HEAD_BYTES)};
    if (reader_for(head) != reader_named(format))
        return;
    uint64_t choice = hash_bytes(input.data, input.length);
    if (fuzz_derive(fuzz_write("trace", input)) && choice % INPUTS_A_COMMAND == 0)
        fuzz_run_any("trace --sysroot seeds --perf-maps seeds", choice / INPUTS_A_COMMAND);
}
