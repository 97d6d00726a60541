#ifdef TUNED_RUNTIME_
/* The look-up for the current device. It is slow beside a launch, so keep its result. */
static inline tuned_{name}_config tuned_{name}_current({formals}) {{
  const tuned_device_ d = tuned_current_();
  return tuned_{name}(d.properties.name, d.architecture{actuals});
}}

/* TUNED_{name}_LAUNCH({sizes}config, stream, arguments...) */
#define TUNED_{name}_LAUNCH({parameters}tuned_config_, ...) do {{ \
  const tuned_{name}_config &tuned_c_ = (tuned_config_); \
  switch (tuned_c_.variant) {{ \
{cases}  }} \
}} while (0)
#endif
