/* The methods for one type T, whose parts are REAL. lapack.c includes this once for each.
 *
 * LAPACK is column-major and overwrites its input. So the copy that it needs anyway is a transposed
 * one, and LAPACKE, which would allocate and copy again for a row-major matrix, only passes it on.
 */

#if IS_COMPLEX
#define CONJUGATE(x) conj(x)
#define AND_REALS(reals) , reals /* an argument that only the complex routines have */
#define ORGQR(...) LAPACK(ungqr, __VA_ARGS__)
#define SYEVD(...) LAPACK(heevd, __VA_ARGS__)
#else
#define CONJUGATE(x) (x)
#define AND_REALS(reals)
#define ORGQR(...) LAPACK(orgqr, __VA_ARGS__)
#define SYEVD(...) LAPACK(syevd, __VA_ARGS__)
#endif

static int64_t TYPED(find_flaw)(const void *elements, int64_t count)
{
    const REAL *x = elements;
    const int64_t end = count * (1 + IS_COMPLEX);
    for (int64_t first = 0; first < end; first += CHECKED_TOGETHER) {
        const int64_t last = gpuarr_least(first + CHECKED_TOGETHER, end);
        bool is_finite = true;
        for (int64_t i = first; i < last; i++)
            is_finite &= isfinite(x[i]) != 0;
        for (int64_t i = first; !is_finite && i < last; i++)
            if (!isfinite(x[i]))
                return i / (1 + IS_COMPLEX);
    }
    return GPUARR_NO_PLACE;
}

/* to[i + j * to_pitch] = from[i * from_pitch + j], for i < rows and j < columns. */
static void TYPED(transpose)(T *to, int64_t to_pitch, const T *from, int64_t from_pitch,
                             int64_t rows, int64_t columns)
{
    for (int64_t top = 0; top < rows; top += TRANSPOSED_TOGETHER) {
        const int64_t bottom = gpuarr_least(top + TRANSPOSED_TOGETHER, rows);
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = top; i < bottom; i++)
                to[i + j * to_pitch] = from[i * from_pitch + j];
    }
}

/* The input, column-major, at the start of the copies. */
static T *TYPED(copy_input)(const gpuarr_lapack_call *c)
{
    TYPED(transpose)(c->copies, c->m, c->a, c->n, c->m, c->n);
    return c->copies;
}

static void TYPED(store_values)(T *to, const REAL *values, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = values[i];
}

/* Makes a vector's leading element real and positive, and returns what it has multiplied by. */
static T TYPED(fix_sign)(T *x, int64_t length)
{
    REAL peak = 0;
    for (int64_t i = 0; i < length; i++)
        peak = fabs(x[i]) > peak ? fabs(x[i]) : peak;
    int64_t leader = 0;
    while (fabs(x[leader]) < peak * GPUARR_LEADING_PERCENT / 100)
        leader++;
    const REAL size = fabs(x[leader]);
    const T factor = CONJUGATE(x[leader]) / size;
    for (int64_t i = 0; factor != 1 && i < length; i++)
        x[i] *= factor;
    x[leader] = size;
    return factor;
}

static void TYPED(fix_singular_signs)(const gpuarr_lapack_call *c, T *u, T *vh)
{
    T *factors = c->copies;
    for (int64_t j = 0; j < c->k; j++)
        factors[j] = CONJUGATE(TYPED(fix_sign)(vh + j * c->n, c->n));
    for (int64_t i = 0; i < c->m; i++)
        for (int64_t j = 0; j < c->k; j++)
            u[i * c->k + j] *= factors[j];
}

/* LAPACK is much faster with a tall matrix than with a wide one. To LAPACK a wide row-major matrix
 * is its tall transpose, whose column-major factors are our row-major ones the other way round. */
static int TYPED(svd)(const gpuarr_lapack_call *c)
{
    const int m = c->m, n = c->n, k = c->k, longer = m > n ? m : n;
    const bool has_vectors = c->request->method == GPUARR_METHOD_SVD;
    const int64_t area = (int64_t)m * n;
    T *a = m > n ? TYPED(copy_input)(c) : memcpy(c->copies, c->a, (size_t)area * sizeof(T));
    T *left = !has_vectors ? NULL : m > n ? a + area : c->parts[2];
    T *right = !has_vectors ? NULL : m > n ? left + area : c->parts[0];
    REAL *values = c->reals;
    if (LAPACK(gesdd, has_vectors ? 'S' : 'N', longer, k, a, longer, values, left, longer, right, k,
               c->work, c->work_count AND_REALS(values + k), c->ints) != 0)
        return 0;
    TYPED(store_values)(c->parts[has_vectors], values, k);
    if (has_vectors && m > n) {
        TYPED(transpose)(c->parts[0], k, left, m, k, m);
        TYPED(transpose)(c->parts[2], n, right, k, n, k);
    }
    if (has_vectors)
        TYPED(fix_singular_signs)(c, c->parts[0], c->parts[2]);
    return GPUARR_NO_PLACE;
}

/* The first pivot that is within the rounding of the products that were taken off it. No multiplier
 * is much more than 1, so a pass down the column clears most without the slow one along the row. */
static int TYPED(find_lost_pivot)(const T *lu, int64_t n)
{
    const REAL margin = PIVOT_MARGIN * EPSILON;
    for (int64_t k = 0; k < n; k++) {
        const T *column = lu + k * n;
        REAL bound = 0, rounding = 0;
        for (int64_t j = 0; j < k; j++)
            bound += fabs(column[j]);
        if (fabs(column[k]) > 2 * margin * bound)
            continue;
        for (int64_t j = 0; j < k; j++)
            rounding += margin * fabs(lu[k + j * n] * column[j]);
        if (!(fabs(column[k]) > rounding))
            return (int)k;
    }
    return GPUARR_NO_PLACE;
}

static int TYPED(solve)(const gpuarr_lapack_call *c)
{
    const int n = c->n, sides = c->sides;
    T *lu = TYPED(copy_input)(c), *x = lu + (int64_t)n * n;
    if (c->b) {
        TYPED(transpose)(x, n, c->b, sides, n, sides);
    } else {
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < n; i++)
                x[i + j * n] = (REAL)(i == j);
    }
    LAPACK(getrf, n, n, lu, n, c->ints);
    LAPACK(getrs, 'N', n, sides, lu, n, c->ints, x, n);
    TYPED(transpose)(c->parts[0], sides, x, n, sides, n);
    return TYPED(find_lost_pivot)(lu, n);
}

/* To LAPACK our lower triangle is the upper one of the conjugate matrix, whose factor is our L. */
static int TYPED(cholesky)(const gpuarr_lapack_call *c)
{
    const size_t n = (size_t)c->n;
    T *factor = c->parts[0];
    for (size_t i = 0; i < n; i++) {
        memcpy(factor + i * n, (const T *)c->a + i * n, (i + 1) * sizeof(T));
        memset(factor + i * n + i + 1, 0, (n - i - 1) * sizeof(T));
    }
    const int order = LAPACK(potrf, 'U', c->n, factor, c->n);
    return order > 0 ? order - 1 : GPUARR_NO_PLACE;
}

/* The product of the pivots is kept as a fraction and an exponent, so no part of it overflows. */
static int TYPED(determinant)(const gpuarr_lapack_call *c)
{
    T *lu = TYPED(copy_input)(c);
    const lapack_int *pivots = c->ints;
    const bool is_singular = LAPACK(getrf, c->n, c->n, lu, c->n, c->ints) > 0;
    T sign = (REAL)!is_singular;
    double fraction = !is_singular, exponent = 0;
    for (int64_t k = 0; !is_singular && k < c->n; k++) {
        const T pivot = lu[k * c->n + k];
        int first = 0, second = 0;
        sign *= (pivots[k] == k + 1 ? pivot : -pivot) / fabs(pivot);
        fraction = frexp(fraction * frexp((double)fabs(pivot), &first), &second);
        exponent += first + second;
    }
    T *result = c->parts[0];
    if (c->request->method == GPUARR_METHOD_DET) {
        *result = sign * (REAL)ldexp(fraction, (int)exponent);
    } else {
        *result = sign;
        *(T *)c->parts[1] = (REAL)(log(2 * fraction) + (exponent - 1) * log(2.0));
    }
    return GPUARR_NO_PLACE;
}

static int TYPED(qr)(const gpuarr_lapack_call *c)
{
    const int m = c->m, n = c->n, k = c->k;
    T *a = TYPED(copy_input)(c), *scales = a + (int64_t)m * n, *r = c->parts[1];
    LAPACK(geqrf, m, n, a, m, scales, c->work, c->work_count);
    TYPED(transpose)(r, n, a, m, n, k);
    for (int64_t i = 0; i < k; i++)
        memset(r + i * n, 0, (size_t)i * sizeof(T));
    ORGQR(m, k, k, a, m, scales, c->work, c->work_count);
    TYPED(transpose)(c->parts[0], k, a, m, k, m);
    return GPUARR_NO_PLACE;
}

/* What syevd needs of the kinds of scratch other than `work`, with vectors or without. */
static double TYPED(eigh_reals)(const gpuarr_lapack_call *c)
{
    const double n = c->n;
    return c->request->method == GPUARR_METHOD_EIGH && IS_COMPLEX ? 2 * n * n + 5 * n + 1 : n;
}

static int TYPED(eigh)(const gpuarr_lapack_call *c)
{
    const int n = c->n;
    const bool has_vectors = c->request->method == GPUARR_METHOD_EIGH;
    T *a = TYPED(copy_input)(c);
    REAL *values = c->reals;
    if (SYEVD(has_vectors ? 'V' : 'N', 'L', n, a, n, values, c->work,
              c->work_count AND_REALS(values + n) AND_REALS((int)TYPED(eigh_reals)(c)), c->ints,
              5 * n + 3) != 0)
        return 0;
    TYPED(store_values)(c->parts[0], values, n);
    if (!has_vectors)
        return GPUARR_NO_PLACE;
    for (int64_t j = 0; j < n; j++)
        TYPED(fix_sign)(a + j * n, n);
    TYPED(transpose)(c->parts[1], n, a, n, n, n);
    return GPUARR_NO_PLACE;
}

static int TYPED(lstsq)(const gpuarr_lapack_call *c)
{
    const int m = c->m, n = c->n, sides = c->sides, longer = m > n ? m : n;
    T *a = TYPED(copy_input)(c), *x = a + (int64_t)m * n;
    memset(x, 0, (size_t)longer * (size_t)sides * sizeof(T));
    TYPED(transpose)(x, longer, c->b, sides, m, sides);
    REAL *values = c->reals;
    lapack_int rank = 0;
    if (LAPACK(gelsd, m, n, sides, a, m, x, longer, values, (REAL)c->request->cutoff, &rank,
               c->work, c->work_count AND_REALS(values + c->k), c->ints) != 0)
        return 0;
    TYPED(transpose)(c->parts[0], sides, x, longer, sides, n);
    *(T *)c->parts[1] = (REAL)rank;
    TYPED(store_values)(c->parts[2], values, c->k);
    return GPUARR_NO_PLACE;
}

static int TYPED(decompose)(const gpuarr_lapack_call *c)
{
    static int (*const methods[])(const gpuarr_lapack_call *) = {
        [GPUARR_METHOD_SVD] = TYPED(svd),
        [GPUARR_METHOD_SVDVALS] = TYPED(svd),
        [GPUARR_METHOD_SOLVE] = TYPED(solve),
        [GPUARR_METHOD_INVERSE] = TYPED(solve),
        [GPUARR_METHOD_CHOLESKY] = TYPED(cholesky),
        [GPUARR_METHOD_DET] = TYPED(determinant),
        [GPUARR_METHOD_SLOGDET] = TYPED(determinant),
        [GPUARR_METHOD_QR] = TYPED(qr),
        [GPUARR_METHOD_EIGH] = TYPED(eigh),
        [GPUARR_METHOD_EIGVALSH] = TYPED(eigh),
        [GPUARR_METHOD_LSTSQ] = TYPED(lstsq),
    };
    return methods[c->request->method](c);
}

/* LAPACK answers a query in the element type, which may have rounded the number down. */
static double TYPED(count_in)(T answer)
{
    return ceil((double)fabs(answer) * (1 + (double)EPSILON));
}

/* A query reads no array. The sizes that it does not give are from LAPACK's manual. Its answer is
 * computed in an int, so where the manual's minimum is too much for that, it is not asked. */
static gpuarr_lapack_needs TYPED(needs)(const gpuarr_lapack_call *c)
{
    const gpuarr_method method = c->request->method;
    const int longer = c->m > c->n ? c->m : c->n;
    const double area = (double)c->m * c->n, k = c->k;
    T work = 0, more = 0;
    REAL reals = 0;
    lapack_int ints = 0, rank = 0;
    switch (method) {
    case GPUARR_METHOD_SVDVALS:
        LAPACK(gesdd, 'N', longer, c->k, NULL, longer, NULL, NULL, longer, NULL, c->k, &work,
               -1 AND_REALS(NULL), NULL);
        return (gpuarr_lapack_needs){area, TYPED(count_in)(work), 8 * k, 8 * k};
    case GPUARR_METHOD_SVD:
        if (4 * k * k + 7 * k > INT32_MAX)
            return (gpuarr_lapack_needs){.work = 4 * k * k + 7 * k};
        LAPACK(gesdd, 'S', longer, c->k, NULL, longer, NULL, NULL, longer, NULL, c->k, &work,
               -1 AND_REALS(NULL), NULL);
        return (gpuarr_lapack_needs){c->m > c->n ? 2 * area + k * k : area, TYPED(count_in)(work),
                                     k + IS_COMPLEX * (2 * area + 5 * k * k + 5 * k), 8 * k};
    case GPUARR_METHOD_CHOLESKY:
        return (gpuarr_lapack_needs){0};
    case GPUARR_METHOD_QR:
        LAPACK(geqrf, c->m, c->n, NULL, c->m, NULL, &work, -1);
        ORGQR(c->m, c->k, c->k, NULL, c->m, NULL, &more, -1);
        return (gpuarr_lapack_needs){area + k,
                                     .work = fmax(TYPED(count_in)(work), TYPED(count_in)(more))};
    case GPUARR_METHOD_EIGH:
    case GPUARR_METHOD_EIGVALSH:
        if (method == GPUARR_METHOD_EIGH && 2 * area + 6 * k + 1 > INT32_MAX)
            return (gpuarr_lapack_needs){.work = 2 * area + 6 * k + 1};
        SYEVD(method == GPUARR_METHOD_EIGH ? 'V' : 'N', 'L', c->n, NULL, c->n, NULL, &work,
              -1 AND_REALS(&reals) AND_REALS(-1), &ints, -1);
        return (gpuarr_lapack_needs){area, TYPED(count_in)(work), k + TYPED(eigh_reals)(c),
                                     5 * k + 3};
    case GPUARR_METHOD_LSTSQ:
        if (k * (k + c->sides) + longer > INT32_MAX / 2)
            return (gpuarr_lapack_needs){.work = 2 * (k * (k + c->sides) + longer) + 2};
        LAPACK(gelsd, c->m, c->n, c->sides, NULL, c->m, NULL, longer, NULL, 0, &rank, &work,
               -1 AND_REALS(&reals), &ints);
        return (gpuarr_lapack_needs){area + (double)longer * c->sides, TYPED(count_in)(work),
                                     k + TYPED(count_in)(reals), ints};
    default:
        return (gpuarr_lapack_needs){area + k * c->sides, .ints = k};
    }
}

static const gpuarr_lapack TYPED(lapack) = {TYPED(needs), TYPED(find_flaw), TYPED(decompose)};

#undef CONJUGATE
#undef AND_REALS
#undef ORGQR
#undef SYEVD
#undef T
#undef REAL
#undef EPSILON
#undef PIVOT_MARGIN
#undef IS_COMPLEX
#undef TYPED
#undef LAPACK
