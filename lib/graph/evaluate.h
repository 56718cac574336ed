/* Turning pending nodes into stored ones. */
#ifndef GPUARR_GRAPH_EVALUATE_H
#define GPUARR_GRAPH_EVALUATE_H

#include "graph/node.h"

/* Starts the work that stores nodes of one context, or what they view. */
gpuarr_status gpuarr_evaluate(int count, gpuarr_node *const *nodes);

/* Evaluates a new node if the work behind it is deep, or holds on to much memory. */
gpuarr_status gpuarr_curb_laziness(gpuarr_node *node);

#endif
