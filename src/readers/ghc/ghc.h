/* GHC eventlogs, with cost-centre samples and those of ghc-stack-profiler. */
#pragma once

#include "readers/reader.h"

extern const struct reader ghc_reader;
