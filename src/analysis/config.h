/* The built-in analyzers and frame rules, with what a config file adds. */
#pragma once

#include "analysis/analyzer.h"
#include "derive/frames/rules.h"

struct config {
    analyzers analyzers;
    struct frame_rules rules;
};

/* Fills a zeroed config. `path` may be NULL. Release it whether or not this succeeds. */
bool config_load(struct config *config, const char *path, struct error *err);
void config_release(struct config *config);
