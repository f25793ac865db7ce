/* The YAML layer, and the same text as a config, as budgets and as an analyzer. */
#include "fuzz/fuzz.h"
#include "gate/budget.h"

#include <string.h>

/* `analyzers: [/]` asks for a search of the whole disk, and gets it. */
static bool names_outer_folder(const struct yaml *config)
{
    VEC_EACH (entry, yaml_get(config, "analyzers")->entries) {
        const char *path = entry->value->text;
        if (path && (*path == '/' || strstr(path, "..")))
            return true;
    }
    return false;
}

static void try_config(const char *path)
{
    struct config config = {0};
    struct error err;
    config_load(&config, path, &err);
    config_release(&config);
}

static void try_analyzer(const char *path)
{
    analyzers own = {0};
    struct error err;
    analyzers_add_path(&own, path, &err);
    analyzers_release(&own);
}

void fuzz_yaml(struct bytes input)
{
    const char *path = fuzz_write("input.yaml", input);
    struct yaml_file file;
    struct error err;
    if (yaml_file_load(&file, path, &err)) {
        /* The other two are slow to start, and refuse a file that has a key of the wrong kind. */
        if (yaml_get(file.root, "name") != &yaml_nothing)
            try_analyzer(path);
        else if (yaml_get(file.root, "budgets") != &yaml_nothing)
            fuzz_run(&gate_command,
                     "input.yaml seeds/tiny.bin --allow-damaged --baseline seeds/tiny.bin");
        else if (file.root->kind == YAML_MAP && !names_outer_folder(file.root))
            try_config(path);
    }
    yaml_file_release(&file);
}
