/* The Makefile reads the version here too. */
#pragma once

#define T9_VERSION "0.3.0"
#define T9_RELEASE_DATE "2027-01-02"
