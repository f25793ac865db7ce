/* Finds the roles of call sites from how a sample of their waits behaves. */
#pragma once

#include "derive/waiting/roles.h"

/* Sets up `roles`, and gives a role to each site whose behaviour shows one. */
void survey_roles(struct roles *roles, const struct family *family,
                  const struct thresholds *thresholds);
