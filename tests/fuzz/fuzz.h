/* What the fuzz targets share. Each is a program that gives one parser whatever libFuzzer makes up,
 * through the public API, and holds the outcome to what the manual promises. scripts/fuzz runs
 * them.
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <gpuarr.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Each target defines these two. The first is called once, and offers the seeds. The second is
 * called inside a scope for each input, which has a NUL after its `size` bytes. */
void fuzz_prepare(void);
void fuzz_one(const char *input, size_t size);

/* A context that computes on the host. It refuses work that is large, which is no fault of a
 * parser's, but would stall the search. Its cache is in the working folder, which starts empty. */
extern gpuarr_context *fuzz_context;

/* Stops the run, and so has libFuzzer keep the input, unless `condition` holds. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Requires a refusal to have left an error whose message begins with `start`, and clears that. */
gpuarr_status fuzz_require_error(const char *start);

/* Whether two arrays have the same type, shape and bytes. */
bool fuzz_are_same(const gpuarr *a, const gpuarr *b);

/* Adds an input to the corpus, which is the program's last argument if that is a folder. */
void fuzz_seed(const void *data, size_t size);
void fuzz_seed_texts(int count, const char *const *texts);
void fuzz_seed_file(const char *path);

/* Writes a file for its owner alone, and returns `path`. */
const char *fuzz_write(const char *path, const void *data, size_t size);

#endif
