/* Comparing two small sets of runs. */
#pragma once

#include "containers/vec.h"

typedef VEC(double) numbers;

/* There must be at least one value. */
double median(const numbers *values);

/*
 * The highest median of `runs` further runs that the spread of the baseline explains. One odd run
 * among three or more does not raise it, more runs lower it, and it is never above the worst run.
 */
double noise_ceiling(const numbers *baseline, size_t runs);

/* The two-sided p-value of the Mann-Whitney U test, with ties. Exact up to 60 values in all. */
double rank_test(const numbers *a, const numbers *b);

/* The least p-value that sets of these sizes can give. */
double rank_test_floor(size_t a_count, size_t b_count);

/* The chance that Student's t, with at least 1 degree of freedom, is above `t`. */
double student_tail(double t, size_t degrees);

/* An upper bound on the chance of so many hits or more, in tries that each have `chance`. */
double binomial_tail(double hits, double tries, double chance);
