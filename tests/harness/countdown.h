/* Failing one call of a workload, chosen by its number:
 *
 *     test_watch_heap(countdown_strikes);
 *     countdown_start(3);
 *     ...
 *     const bool has_struck = countdown_stop();
 */
#ifndef TESTS_HARNESS_COUNTDOWN_H
#define TESTS_HARNESS_COUNTDOWN_H

#include <stdbool.h>

/* Spares so many calls, and fails the next. None fails before the start, or after the stop. */
void countdown_start(int spared);

/* Counts a call, and says whether it is the one to fail. */
bool countdown_strikes(const char *call);

/* Returns whether the workload got as far as that call. */
bool countdown_stop(void);

#endif
