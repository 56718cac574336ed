/* A depth-first walk. Each takes a fresh range of marks, so none has to be cleared afterwards. */
#include "graph/walk.h"

#include "base/error.h"

typedef struct frame {
    gpuarr_node *node;
    int next; /* operand */
} frame;

static bool walk_one(gpuarr_walk *walk, gpuarr_node *root)
{
    GPUARR_LIST(frame, 32) path;
    GPUARR_LIST_INIT(path);
    path.items[path.count++] = (frame){root, 0};
    while (path.count > 0 && GPUARR_LIST_RESERVE(path, 1) && GPUARR_LIST_RESERVE(walk->nodes, 1)) {
        frame *top = &path.items[path.count - 1];
        if (top->next < top->node->operand_count) {
            gpuarr_node *source = gpuarr_node_source(top->node->operands[top->next++]);
            if (source->kind != GPUARR_NODE_CONSTANT && source->mark < walk->first_mark)
                path.items[path.count++] = (frame){source, 0};
        } else {
            top->node->mark = walk->first_mark + walk->nodes.count;
            walk->nodes.items[walk->nodes.count++] = top->node;
            path.count--;
        }
    }
    GPUARR_LIST_FREE(path);
    return path.count == 0;
}

gpuarr_status gpuarr_walk_from(gpuarr_walk *walk, gpuarr_context *ctx, int count,
                               gpuarr_node *const *roots)
{
    walk->first_mark = ctx->marks;
    GPUARR_LIST_INIT(walk->nodes);
    bool good = true;
    for (int i = 0; good && i < count; i++)
        good = roots[i]->mark >= walk->first_mark || walk_one(walk, roots[i]);
    ctx->marks += walk->nodes.count;
    return good ? GPUARR_OK : gpuarr_failure();
}
