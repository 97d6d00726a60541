// Inputs that are functions of the index, for `args`.
#pragma once

// Scattered over [0, 1). Two layouts of the same data can both be filled by it.
#define NOISE(i) ((i) * (i) % 1000003 * 7919 % 1000003 / 1000003.0)

// Whole numbers from -7 to 7, with a mean near zero. Floats add them exactly in
// any order, so one term that is lost among millions shows.
#define SMALL(i, prime) ((i) * (i) % (prime) % 15 - 7)
