/* gpuarr-bench does the timing that has to happen in C, on the orders of run.py. It uses gpuarr's
 * public API, plain OpenCL and CLBlast. Any failure is reported and ends the process. */
#ifndef BENCH_H
#define BENCH_H

#include <gpuarr.h>

enum {
    BENCH_MAX_INPUTS = 64
};

/* protocol.c: a request is a line of words between tabs. So is its reply, whose last word is "ok",
 * or "error" after a message. */

/* Takes standard output for the replies. What a library prints there goes to standard error. */
void bench_open(void);

/* Splits the next request into at most `room` words, which last until the next one. 0 at the end.
 */
int bench_next_request(char **words, int room);

/* Reads the bytes that follow a request. The caller frees them. */
void *bench_read_bytes(size_t bytes);

/* Adds a word to the reply, and ends the reply. */
void bench_reply(const char *format, ...) __attribute__((format(printf, 1, 2)));
void bench_end_reply(void);

/* Ends the reply with an array's type and shape, and sends its elements after it. */
void bench_reply_array(const void *data, gpuarr_dtype dtype, int ndim, const int64_t *shape);

/* Replies with an error, and exits. */
_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with gpuarr's last error unless `succeeded`. */
void bench_check(bool succeeded);

/* Zeroed memory, which the caller frees. */
void *bench_allocate(size_t bytes);

/* An input, as plain memory and as a gpuarr array. */
typedef struct bench_input {
    char name[32];
    gpuarr_dtype dtype;
    int ndim;
    int64_t shape[GPUARR_MAX_DIMS];
    size_t bytes;
    void *data;
    gpuarr *array;
} bench_input;

/* What a job is to compute. The text lasts only until the job is made; the inputs outlast it. */
typedef struct bench_task {
    gpuarr_context *ctx;
    const char *text;
    int count;
    const bench_input *inputs[BENCH_MAX_INPUTS];
} bench_task;

/* One way to do a task. Each kind of job has this as its first member. */
typedef struct bench_job bench_job;
struct bench_job {
    void (*call)(bench_job *job); /* starts the work once */
    void (*wait)(bench_job *job); /* NULL if a call finishes it too */
    void (*reply_result)(bench_job *job);
    void (*destroy)(bench_job *job);
    gpuarr_context *ctx; /* for a job that gpuarr does */
};

/* gpuarr_jobs.c */

/* The wait of a job that gpuarr does. */
void bench_sync(bench_job *job);

/* The task's text, parsed at each call. */
bench_job *bench_expr_job(const bench_task *task);

/* gpuarr_add of two inputs, for when parsing would take longer than the work. */
bench_job *bench_add_job(const bench_task *task);

/* A square CSR matrix, which is made once, times a vector or a dense matrix. The inputs are its
 * offsets, columns and values, and the dense operand. */
bench_job *bench_sparse_job(const bench_task *task);

/* transfer_jobs.c: these take one input. */

/* From lent memory to the preferred device, and from there alone to the caller's memory. */
bench_job *bench_upload_job(const bench_task *task);
bench_job *bench_download_job(const bench_task *task);

/* The task's text, from lent memory into the caller's. It must keep its input's type and shape. */
bench_job *bench_into_job(const bench_task *task);

/* Each of these has a file, which says what inputs it takes. */
bench_job *bench_train_job(const bench_task *task);
bench_job *bench_genetic_job(const bench_task *task);

/* blas_jobs.c: the peers on the host, with gpuarr's number of threads. An SVD computes its vectors,
 * and replies with its values. */
bench_job *bench_sgemm_job(const bench_task *task);
bench_job *bench_sgesdd_job(const bench_task *task);

/* opencl_jobs.c: the peers, on the context's preferred device. They take float32 inputs. */

bench_job *bench_opencl_upload_job(const bench_task *task);
bench_job *bench_opencl_download_job(const bench_task *task);
bench_job *bench_opencl_copy_job(const bench_task *task);
bench_job *bench_opencl_add_job(const bench_task *task);
bench_job *bench_clblast_job(const bench_task *task);

#endif
