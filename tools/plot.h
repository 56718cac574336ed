/* Drawing sweeps. */
#ifndef TOOLS_PLOT_H
#define TOOLS_PLOT_H

#include <stdio.h>

#include "sweep.h"

/* Writes an SVG picture with a panel for each sweep. The caller checks `out` for errors. */
void plot_sweeps(FILE *out, const testbed *bed, const sweep *sweeps, int count);

#endif
