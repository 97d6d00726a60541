#if defined(__cplusplus) && !defined(TUNED_SAME_1_)
#define TUNED_SAME_1_
template <class A, class B> struct tuned_same_ { enum { value = 0 }; };
template <class A> struct tuned_same_<A, A> { enum { value = 1 }; };
#endif
