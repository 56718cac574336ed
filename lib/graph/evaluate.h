/* Turning pending nodes into stored ones. */
#ifndef GPUARR_GRAPH_EVALUATE_H
#define GPUARR_GRAPH_EVALUATE_H

#include "graph/node.h"

/* Starts the work that stores nodes of one context, or what they view. */
gpuarr_status gpuarr_evaluate(int count, gpuarr_node *const *nodes);

/* Brings a stored node's elements to the host. The context is locked. */
typedef gpuarr_status (*gpuarr_reader)(gpuarr_node *node, void *user);

/* Stores a node that has a context and elements and is not a view, and reads it. If its device
 * fails meanwhile, the host computes it from the same operands, where the policy allows. */
gpuarr_status gpuarr_evaluate_and_read(gpuarr_node *node, gpuarr_reader read, void *user);

/* Evaluates a new node if the work behind it is deep, or holds on to much memory. */
gpuarr_status gpuarr_curb_laziness(gpuarr_node *node);

#endif
