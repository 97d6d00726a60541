#ifdef TUNED_COMMON_1_
typedef struct {{
  enum tuned_match match;
  /* The entry's device or architecture, or "portable" or "default". */
  const char *target;
  /* 0 where no entry meets the restrictions at this size. */
  int valid;
  int variant;
  size_t block[3], grid[3], threads[3], shared;
  /* For clBuildProgram. */
  const char *options;
{fields}}} tuned_{name}_config;

static inline tuned_{name}_config tuned_{name}_variant_(int variant{formals}) {{
  tuned_{name}_config c;
  int axis;
  memset(&c, 0, sizeof c);
{unused}  c.variant = variant;
  switch (variant) {{
{cases}  }}
  for (axis = 0; axis < 3; ++axis)
    c.threads[axis] = c.grid[axis] * c.block[axis];
  return c;
}}

/* The entry of the device, or else of the architecture, or else the portable one, or else the
   source's values; of several, that of the nearest size. Either name may be NULL. */
static inline tuned_{name}_config tuned_{name}(const char *device, const char *architecture{formals}) {{
  static const tuned_entry_ entries[] = {{
{entries}  }};
{sizes}  tuned_{name}_config best;
  double nearest = 0;
  size_t i;
  int build;
{select}  build = tuned_build_(entries, architecture);
  memset(&best, 0, sizeof best);
  for (i = 0; i < sizeof entries / sizeof *entries; ++i)
    if (entries[i].build == build && tuned_applies_(&entries[i], device, architecture)) {{
      const double distance = {distance};
      tuned_{name}_config c = tuned_{name}_variant_(entries[i].variant{actuals});
      c.match = entries[i].match;
      c.target = entries[i].target;
{limits}      if (!best.target || c.valid > best.valid ||
          (c.valid == best.valid && c.match == best.match && distance < nearest)) {{
        best = c;
        nearest = distance;
      }}
    }}
  return best;
}}
#endif
