#pragma once

// The shares of a difference in temperature that flow in one step.
#define FLOW_X 0.12f
#define FLOW_Y 0.09f
#define FLOW_AIR 0.01f

// `beside` and `across` each sum two neighbours, in x and in y.
#define NEXT_TEMPERATURE(own, beside, across, power)                           \
  ((1 - 2 * FLOW_X - 2 * FLOW_Y - FLOW_AIR) * (own) + FLOW_X * (beside) +      \
   FLOW_Y * (across) + (power))
