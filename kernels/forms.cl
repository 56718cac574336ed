/* The words of ir/ops.def, for operands of $type$w. A boolean is a char that is 0 or 1, whereas a
 * comparison of vectors gives -1, in integers of the operands' size. */
#undef T
#undef IF
#undef TRUTH
#undef ANY
#undef WRAP
#undef DOUBLE

#define T $type$w
#define IF(condition) (convert_$mask$w(condition) != ($mask)0)
#define WRAP(x, op, y) as_$type$w(as_u$mask$w(x) op as_u$mask$w(y))

#if $is_vector
#define TRUTH(test) (-convert_char$w(test))
#define ANY(test) any(test)
#else
#define TRUTH(test) (test)
#define ANY(test) (test)
#endif

#if $is_wide
#define DOUBLE(x, y) x
#else
#define DOUBLE(x, y) y
#endif

#define ALL(x) ((T)(x))
#define MATH(f, ulp) f
#define PICK(test, x, y) ((test) ? (x) : (y))

/* x if an integer of magnitude `bound` can hold it, and the least such integer if not. */
#define WITHIN(x, bound) (fabs(x) < ALL(bound) ? (x) : ALL(-(bound)))

/* PoCL's fmod takes a large part of a second if a double operand is 0. */
#define FMOD(x, y) (fabs(x) < fabs(y) ? (x) : fmod((x) == 0 ? ALL(1) : (x), (y) == 0 ? ALL(NAN) : (y)))

