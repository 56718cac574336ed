/* Matrix products: the one routine that element-wise work on its result is fused into. */
#ifndef GPUARR_GRAPH_PRODUCT_H
#define GPUARR_GRAPH_PRODUCT_H

#include "graph/lower.h"

/* The routine of a node whose two operands are laid out as gpuarr_product_init takes them. */
gpuarr_status gpuarr_run_product(gpuarr_node *node);

static inline bool gpuarr_node_is_product(const gpuarr_node *node)
{
    return node->kind == GPUARR_NODE_ROUTINE && node->routine == gpuarr_run_product;
}

/* Runs a program that loads a pending product, as that product's epilogue. */
gpuarr_status gpuarr_run_with_product(const gpuarr_node *node, const gpuarr_lowered *lowered);

#endif
