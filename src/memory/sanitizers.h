/* Which sanitizer this build has. gcc and clang each say it their own way. */
#pragma once

#ifndef __has_feature
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define UNDER_ASAN 1
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
/* The leak check does not look for pointers in a mapping unless it is told to. */
#define LSAN_ADD_ROOT(start, bytes) __lsan_register_root_region(start, bytes)
#define LSAN_REMOVE_ROOT(start, bytes) __lsan_unregister_root_region(start, bytes)
#else
#define UNDER_ASAN 0
#define LSAN_ADD_ROOT(start, bytes) ((void)0)
#define LSAN_REMOVE_ROOT(start, bytes) ((void)0)
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
#endif

#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define UNDER_TSAN 1
#else
#define UNDER_TSAN 0
#endif
