/* Expressions. A result that is small is also computed, printed and differentiated, so this reaches
 * the checks and the host's code of every operation. expressions.awk gives most of the seeds. */
#include <math.h>
#include <stdlib.h>

#include "fuzz.h"

enum {
    LARGEST_RESULT = 1 << 12
};

static const char *const names[] = {"s", "v", "m", "q", "c", "e", "g"};
static gpuarr *inputs[COUNT_OF(names)];

void fuzz_prepare(void)
{
    static const char *const values[COUNT_OF(names)] = {
        "array(3.0)",
        "arange(9.0) * 5 % 7",
        "arange(63.0).reshape(7, 9) * 7 % 11 - 3",
        "eye(4) * 5 + 1",
        "arange(120.0).reshape(4, 5, 6) % 13 - 4",
        "zeros((3, 0, 2))",
        "array([0, -0.0, 1, -1, 0.5, 1e-310, 1e308, -1e19, inf, -inf, nan, 255])",
    };
    static const char *const seeds[] = {
        "\xef\xbb\xbf 0x1f + 0b11 * 0o7 - 1_000.5e-3j # remark\r\n",
        "2**127 - 1 + -2**63 // 9223372036854775807 % 4294967296 << 31",
        "m[..., None, ::-2][[0, -1], :, 1:9223372036854775807] @ v[:5]",
        "not s < 1 <= 2 or ~(v > 2) & True",
    };
    for (int i = 0; i < COUNT_OF(names); i++) {
        inputs[i] = gpuarr_expr(fuzz_context, values[i], 0, NULL, NULL);
        REQUIRE(gpuarr_eval(inputs[i]) == GPUARR_OK);
    }
    fuzz_seed_texts(COUNT_OF(seeds), seeds);
}

/* An index may turn out to be out of range, or the work too large. */
static void show(const gpuarr *a)
{
    if (gpuarr_size(a) > LARGEST_RESULT)
        return;
    char *text = gpuarr_to_string(a, 0);
    if (!text)
        fuzz_require_error("");
    free(text);
}

void fuzz_one(const char *input, size_t size)
{
    const gpuarr *handles[COUNT_OF(names)];
    gpuarr_tape *tape = gpuarr_tape_begin();
    for (int i = 0; i < COUNT_OF(names); i++) {
        gpuarr *own = gpuarr_astype(inputs[i], GPUARR_F64);
        REQUIRE(size % 2 || gpuarr_tape_watch(tape, own) == GPUARR_OK);
        handles[i] = own;
    }
    const gpuarr *result = gpuarr_expr(fuzz_context, input, COUNT_OF(names), names, handles);
    gpuarr *slopes[COUNT_OF(names)];
    if (!result)
        fuzz_require_error("expr: ");
    else if (gpuarr_grad_seeded(tape, result, gpuarr_scalar(M_PI), COUNT_OF(names), handles,
                                slopes) != GPUARR_OK)
        fuzz_require_error("grad");
    else if (gpuarr_size(result) <= LARGEST_RESULT)
        for (int i = 0; i < COUNT_OF(names); i++)
            gpuarr_eval(slopes[i]);
    gpuarr_tape_end(tape);
    if (result)
        show(result);
    gpuarr_sync(fuzz_context);
    gpuarr_trim(fuzz_context);
}
