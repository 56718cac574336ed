/* A fair race between the policies. Every call gets inputs of its own, made off the clock, because
 * a copy that one call makes would otherwise serve the next. The policies take turns, so that a
 * busy machine slows them alike. */
#include "sweep.h"

#include <math.h>
#include <time.h>

#include "command.h"

enum {
    FEWEST_ROUNDS = 3,
    USUAL_ROUNDS = 7,
    MOST_ROUNDS = 45,
    CALLS_PER_TURN = 8, /* at most */
    PAGE_SIZE = 4096
};

static const double turn_seconds = 1e-3;
static const double lone_call_seconds = 5e-3;  /* a call that takes longer is a whole turn */
static const double least_race_seconds = 0.06; /* quick races get more rounds, to last this long */
static const double most_race_seconds = 1;     /* and slow ones fewer */
static const double hopeless_ratio = 3;        /* a policy that is so far behind retires early */
static const double last_call_seconds = 0.25;  /* a policy that is slower gets no larger size */

const char *const policy_names[POLICIES] = {"host", "device", "auto"};

static const gpuarr_policy policies[POLICIES] = {GPUARR_POLICY_HOST, GPUARR_POLICY_DEVICE,
                                                 GPUARR_POLICY_AUTO};

/* One policy's part in a race. */
typedef struct lane {
    bool is_running;
    int count;
    double seconds[MOST_ROUNDS * CALLS_PER_TURN];
    timing last;
} lane;

/* One workload at one size, with its inputs starting on one side. */
typedef struct race {
    const testbed *bed;
    const workload *work;
    int start;
    int64_t shape[2];
    const gpuarr *originals[MOST_INPUTS]; /* what inputs on the device are computed from */
    gpuarr_sparse *pattern;
    lane lanes[POLICIES];
} race;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* From -1 to 1, with a page to spare for lend_input. */
static float *random_floats(int64_t count, uint32_t seed)
{
    float *data = allocate((size_t)count + PAGE_SIZE / sizeof(float), sizeof(float));
    for (size_t i = 0; i < (size_t)count + PAGE_SIZE / sizeof(float); i++) {
        seed = seed * 1664525 + 1013904223;
        data[i] = (float)(seed >> 8) * 0x1p-23f - 1;
    }
    return data;
}

static void keep_data(void *user)
{
    (void)user;
}

/* It starts on a page, so that a device that shares memory can use it in place. */
static gpuarr *lend_input(const race *r, int index)
{
    const float *data = r->bed->data[index];
    data += -(uintptr_t)data % PAGE_SIZE / sizeof *data;
    return gpuarr_lend(r->bed->ctx, data, GPUARR_F32, r->work->ndim, r->shape, keep_data, NULL);
}

/* Makes arrays that are on the starting side and nowhere else. */
static bool make_inputs(const race *r, gpuarr_scope *scope, operands *x)
{
    const gpuarr **inputs[MOST_INPUTS] = {&x->a, &x->b};
    if (gpuarr_scope_force_policy(scope, policies[r->start]) != GPUARR_OK)
        return false;
    for (int i = 0; i < r->work->inputs; i++) {
        *inputs[i] = r->start == ON_HOST ? lend_input(r, i) : gpuarr_neg(r->originals[i]);
        if (gpuarr_eval(*inputs[i]) != GPUARR_OK)
            return false;
    }
    x->pattern = r->pattern;
    return gpuarr_sync(r->bed->ctx) == GPUARR_OK;
}

static int64_t bytes_moved(gpuarr_context *ctx)
{
    return gpuarr_counter(ctx, "bytes_uploaded") + gpuarr_counter(ctx, "bytes_downloaded");
}

/* Times the building of the work, its evaluation and the wait. The result stays where it is. */
static bool time_call(const race *r, int policy, timing *call)
{
    gpuarr_context *ctx = r->bed->ctx;
    operands x = {0};
    gpuarr_scope *scope = gpuarr_scope_begin();
    bool ok = scope && make_inputs(r, scope, &x) &&
              gpuarr_scope_force_policy(scope, policies[policy]) == GPUARR_OK;
    if (ok) {
        const int64_t launches = gpuarr_counter(ctx, "device_launches");
        const int64_t moved = bytes_moved(ctx);
        const double start = now();
        ok = gpuarr_eval(r->work->build(&x)) == GPUARR_OK && gpuarr_sync(ctx) == GPUARR_OK;
        call->seconds = now() - start;
        call->side = gpuarr_counter(ctx, "device_launches") > launches ? ON_DEVICE : ON_HOST;
        call->moved = bytes_moved(ctx) - moved;
    }
    gpuarr_scope_end(scope, NULL);
    return ok;
}

/* A quick first call is left out: it wakes threads and refills caches after another's turn. */
static bool take_turn(race *r, int policy)
{
    lane *l = &r->lanes[policy];
    const double start = now();
    if (!time_call(r, policy, &l->last))
        return false;
    if (l->last.seconds > lone_call_seconds) {
        l->seconds[l->count++] = l->last.seconds;
        return true;
    }
    for (int call = 0; call < CALLS_PER_TURN && (call == 0 || now() - start < turn_seconds);
         call++) {
        if (!time_call(r, policy, &l->last))
            return false;
        l->seconds[l->count++] = l->last.seconds;
    }
    return true;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(lane *l)
{
    qsort(l->seconds, (size_t)l->count, sizeof(double), compare_doubles);
    return l->count ? (l->seconds[(l->count - 1) / 2] + l->seconds[l->count / 2]) / 2 : 0;
}

/* Leaves the remaining rounds to the policies whose order is in doubt. */
static void retire_hopeless(race *r)
{
    double best = INFINITY;
    for (lane *l = r->lanes; l < r->lanes + POLICIES; l++)
        best = l->is_running ? fmin(best, median(l)) : best;
    for (lane *l = r->lanes; l < r->lanes + POLICIES; l++)
        l->is_running = l->is_running && median(l) < hopeless_ratio * best;
}

static bool wants_round(int round, double elapsed)
{
    const double allowed = round < USUAL_ROUNDS ? most_race_seconds : least_race_seconds;
    return round < FEWEST_ROUNDS || (round < MOST_ROUNDS && elapsed < allowed);
}

static bool run_rounds(race *r)
{
    /* These calls start the device, compile and fill the pools. `auto` comes last, and so has none
     * of those costs to weigh. */
    for (int policy = 0; policy < POLICIES; policy++)
        if (r->lanes[policy].is_running && !time_call(r, policy, &r->lanes[policy].last))
            return false;

    const double start = now();
    for (int round = 0; wants_round(round, now() - start); round++) {
        if (round == FEWEST_ROUNDS || (round == 1 && now() - start > most_race_seconds))
            retire_hopeless(r);
        /* Odd rounds swap the forced policies, so that each policy follows each of the others. */
        for (int turn = 0; turn < POLICIES; turn++) {
            const int policy = turn < SIDES ? (turn + round) % SIDES : turn;
            if (r->lanes[policy].is_running && !take_turn(r, policy))
                return false;
        }
    }
    return true;
}

static bool is_entered(const testbed *bed, const curve *c, int policy)
{
    if (c->count == 0)
        return policy != ON_DEVICE || bed->device;
    const double seconds = c->points[c->count - 1].timings[policy].seconds;
    return seconds > 0 && seconds <= last_call_seconds;
}

/* Adds a point of at most `size` elements, unless the curve has it already or has ended. */
static bool extend(const testbed *bed, const workload *work, int start, int64_t size, curve *c)
{
    const int64_t extent = work->ndim == 1 ? size : (int64_t)sqrt((double)size);
    size = work->ndim == 1 ? extent : extent * extent;
    if (!is_entered(bed, c, ON_EITHER) || (c->count > 0 && c->points[c->count - 1].size == size))
        return true;

    race r = {.bed = bed, .work = work, .start = start, .shape = {extent, extent}};
    for (int policy = 0; policy < POLICIES; policy++)
        r.lanes[policy].is_running = is_entered(bed, c, policy);
    gpuarr_scope *scope = gpuarr_scope_begin();
    for (int i = 0; i < work->inputs; i++)
        r.originals[i] = lend_input(&r, i);
    const bool ok = scope &&
                    (!work->make_pattern || (r.pattern = work->make_pattern(bed->ctx, size))) &&
                    run_rounds(&r);
    gpuarr_sparse_free(r.pattern);
    gpuarr_scope_end(scope, NULL);

    point *p = &c->points[c->count++];
    p->size = size;
    for (int policy = 0; policy < POLICIES; policy++) {
        p->timings[policy] = r.lanes[policy].last;
        p->timings[policy].seconds = median(&r.lanes[policy]);
    }
    return ok;
}

bool run_sweep(testbed *bed, sweep *result)
{
    for (int i = 0; i < result->work->inputs; i++)
        if (!bed->data[i])
            bed->data[i] = random_floats(bed->largest, (uint32_t)i);

    int64_t size = 0;
    for (int step = 0; size < bed->largest; step++) {
        size = llround(fmin(SMALLEST_SIZE * pow(10, step / 2.0), (double)bed->largest));
        for (int start = 0; start < (bed->device ? SIDES : 1); start++)
            if (!extend(bed, result->work, start, size, &result->from[start]))
                return false;
    }
    return true;
}

void free_testbed(testbed *bed)
{
    for (int i = 0; i < MOST_INPUTS; i++)
        free(bed->data[i]);
}

/* Between two points, the curves are taken to be straight on logarithmic axes. */
int64_t find_crossover(const curve *c)
{
    double won_size = 0, won_lead = 0;
    for (int i = c->count - 1; i >= 0; i--) {
        const timing *t = c->points[i].timings;
        if (t[ON_HOST].seconds == 0 || t[ON_DEVICE].seconds == 0)
            continue;
        const double size = (double)c->points[i].size;
        const double lead = log(t[ON_HOST].seconds / t[ON_DEVICE].seconds);
        if (lead <= 0)
            return won_size > 0 ? llround(size * pow(won_size / size, lead / (lead - won_lead)))
                                : 0;
        won_size = size;
        won_lead = lead;
    }
    return llround(won_size);
}
