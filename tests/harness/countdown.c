/* The count is negative while no call is to fail. Any thread may make the calls. */
#include "countdown.h"

#include <stdatomic.h>

static atomic_int calls_to_spare = -1;

void countdown_start(int spared)
{
    calls_to_spare = spared;
}

bool countdown_strikes(const char *call)
{
    (void)call;
    return calls_to_spare >= 0 && calls_to_spare-- == 0;
}

bool countdown_stop(void)
{
    return atomic_exchange(&calls_to_spare, -1) < 0;
}
