/* Inputs j and radix - j are taken as their sum and their difference. Results k and radix - k then
 * share the cosines' products with the sums, and the sines' with the differences. No factor is over
 * 1, so no rounding is magnified. */
#include "opencl/butterfly.h"

#include <math.h>

#include "base/text.h"

/* Appends the terms of result k that have the sums, or else those with the differences. */
static void write_terms(gpuarr_text *text, const gpuarr_butterfly *b, int k, bool has_sums)
{
    for (int j = 1; j <= b->radix / 2; j++) {
        const long double angle = (b->is_inverse ? 2 : -2) * M_PIl * (j * k % b->radix) / b->radix;
        gpuarr_text_printf(text, " + (%a%s) * %s%d", (double)(has_sums ? cosl(angle) : sinl(angle)),
                           *b->real == 'f' ? "f" : "", has_sums ? "sum" : "gap", j);
    }
    gpuarr_text_put(text, ";\n");
}

char *gpuarr_butterfly_text(const gpuarr_butterfly *butterfly)
{
    const char *const *in = butterfly->inputs, *const *out = butterfly->results;
    const int radix = butterfly->radix;
    gpuarr_text text = {0};
    gpuarr_text_printf(&text, "{\n%s2 even, odd;\n%s = %s;\n", butterfly->real, out[0], in[0]);
    for (int j = 1; j <= radix / 2; j++)
        gpuarr_text_printf(&text, "const %s2 sum%d = %s + %s, gap%d = %s - %s;\n%s += sum%d;\n",
                           butterfly->real, j, in[j], in[radix - j], j, in[j], in[radix - j],
                           out[0], j);
    for (int k = 1; k <= radix / 2; k++) {
        gpuarr_text_printf(&text, "even = %s", in[0]);
        write_terms(&text, butterfly, k, true);
        gpuarr_text_put(&text, "odd =");
        write_terms(&text, butterfly, k, false);
        gpuarr_text_printf(&text,
                           "odd = odd.yx;\nodd.x = -odd.x;\n%s = even + odd;\n%s = even - odd;\n",
                           out[k], out[radix - k]);
    }
    gpuarr_text_put(&text, "}\n");
    return gpuarr_text_finish(&text);
}
