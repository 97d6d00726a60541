#pragma once

// The filter has TAPS by TAPS weights. The input is larger than the output by
// BORDER each way.
enum { TAPS = 15, BORDER = TAPS - 1 };
