/* The dynamic linker finds this before CLBlast's own function. */
#include "dgemm.h"

#include <clblast_c.h>
#include <dlfcn.h>

pretended_dgemm pretend_dgemm;
int dgemm_calls;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's vary */
CLBlastStatusCode CLBlastDgemmWithTempBuffer(
    CLBlastLayout layout, CLBlastTranspose a_transpose, CLBlastTranspose b_transpose, size_t m,
    size_t n, size_t k, double alpha, cl_mem a, size_t a_offset, size_t a_leading, cl_mem b,
    size_t b_offset, size_t b_leading, double beta, cl_mem c, size_t c_offset, size_t c_leading,
    cl_command_queue *queue, cl_event *event, cl_mem scratch)
{
    dgemm_calls++;
    if (pretend_dgemm != DGEMM_REAL)
        return pretend_dgemm == DGEMM_IDLE ? CLBlastSuccess : CLBlastInvalidLocalThreadsTotal;
    __typeof__(CLBlastDgemmWithTempBuffer) *real =
        __extension__(__typeof__(real)) dlsym(RTLD_NEXT, "CLBlastDgemmWithTempBuffer");
    return real(layout, a_transpose, b_transpose, m, n, k, alpha, a, a_offset, a_leading, b,
                b_offset, b_leading, beta, c, c_offset, c_leading, queue, event, scratch);
}
