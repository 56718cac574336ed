/* What the manual's fragments of C take for granted. They are compiled, and never linked. */
#include <gpuarr.h>
#include <stdlib.h>
#include <string.h>

extern gpuarr_context *ctx;
extern gpuarr *a, *b, *c, *d, *dt, *u, *v, *w, *x, *y;
extern gpuarr *bias, *gradient, *guess, *images, *labels, *logits, *scores, *signal, *taps, *truth;
extern gpuarr *samples, *weights, *batch[], *parameters[];
extern gpuarr_device *gpu;
extern gpuarr_optimizer *adam;
extern gpuarr_tape *tape;
extern int count;
extern int64_t n;
extern struct model {
    gpuarr *weights;
} * model;

gpuarr *f(const gpuarr *x);

/* Stand-ins for optional libraries. */
typedef struct DLManagedTensor DLManagedTensor;
extern DLManagedTensor *tensor;

extern void *MPI_IN_PLACE, *MPI_FLOAT, *MPI_SUM, *MPI_COMM_WORLD;
int MPI_Allreduce(const void *from, void *to, int count, void *type, void *operation, void *ranks);
