/* The Makefile reads the version here too. */
#pragma once

#define T9_VERSION "0.2.0"
#define T9_RELEASE_DATE "2026-12-29"
