/* Two jobs at once. */
#pragma once

/* Returns when both are done. They must not write anything that the other touches. */
void run_both(void (*first)(void *context), void (*second)(void *context), void *context);
