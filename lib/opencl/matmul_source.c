/* A kernel that multiplies is its epilogue, its sizes, kernels/matmul.cl, and its kind's files. */
#include "opencl/matmul_source.h"

#include "base/arith.h"
#include "kernels/embedded.h"
#include "opencl/matmul_panel.h"
#include "opencl/render.h"

enum {
    MOST_FILES = 5
};

static const struct {
    const char *name;
    const char *files[MOST_FILES];
} kinds[] = {
    [GPUARR_CL_MATMUL_CPU] = {"matmul", {gpuarr_matmul_cpu_cl}},
    [GPUARR_CL_MATMUL_GPU] = {"matmul", {gpuarr_matmul_gpu_cl}},
    [GPUARR_CL_MATMUL_VECTOR] = {"matmul_vector", {gpuarr_matmul_vector_cl}},
    [GPUARR_CL_MATMUL_MMA] = {"matmul_tensor",
                              {gpuarr_matmul_gpu_cl, gpuarr_matmul_ptx_cl, gpuarr_matmul_packed_cl,
                               gpuarr_matmul_tensor_cl, gpuarr_matmul_mma_cl}},
    [GPUARR_CL_MATMUL_WGMMA] = {"matmul_tensor",
                                {gpuarr_matmul_gpu_cl, gpuarr_matmul_ptx_cl,
                                 gpuarr_matmul_packed_cl, gpuarr_matmul_tensor_cl,
                                 gpuarr_matmul_wgmma_cl}},
    [GPUARR_CL_MATMUL_DIRECT] = {"matmul_direct", {gpuarr_matmul_ptx_cl, gpuarr_matmul_direct_cl}},
};

gpuarr_cl_matmul_variant gpuarr_cl_matmul_variant_for(const gpuarr_cl_device *device,
                                                      const gpuarr_product *product,
                                                      const gpuarr_cl_tile *tile,
                                                      const gpuarr_cl_epilogue *epilogue)
{
    gpuarr_cl_matmul_variant v = {{*tile, product->dtype, .halves = product->of_halves}, epilogue};
    if (tile->kind == GPUARR_CL_MATMUL_CPU || (tile->parts > 0 && product->of_halves))
        return v;

    /* With packed factors, the layout matters only to the rare tile that is computed again. */
    const gpuarr_cl_panel a = gpuarr_cl_panel_of(product, 0), b = gpuarr_cl_panel_of(product, 1);
    v.traits.a_along_k = gpuarr_cl_runs_along_k(a);
    v.traits.b_along_k = gpuarr_cl_runs_along_k(b);
    v.traits.aligned = tile->parts == 0 && gpuarr_cl_loads_vectors(product, tile);
    v.traits.is_row = product->m == 1;
    v.traits.is_hopper =
        tile->kind == GPUARR_CL_MATMUL_DIRECT && device->capability >= GPUARR_CL_HOPPER;
    return v;
}

static void render(gpuarr_text *text, const void *what)
{
    const gpuarr_cl_matmul_variant *v = what;
    const gpuarr_cl_tile *tile = &v->traits.tile;
    const struct {
        const char *name;
        int value;
    } sizes[] = {{"WIDTH", tile->width},
                 {"TILE_M", tile->m},
                 {"TILE_N", tile->n},
                 {"TILE_K", tile->k},
                 {"ITEM_M", tile->item_m},
                 {"ITEM_N", tile->item_n},
                 {"STAGES", tile->stages},
                 {"PARTS", tile->parts},
                 {"HALVES", v->traits.halves},
                 {"A_ALONG_K", v->traits.a_along_k},
                 {"B_ALONG_K", v->traits.b_along_k},
                 {"ALIGNED", v->traits.aligned},
                 {"IS_ROW", v->traits.is_row},
                 {"IS_HOPPER", v->traits.is_hopper}};
    gpuarr_cl_write_epilogue(text, v->epilogue);
    gpuarr_text_printf(text, "#define REAL %s\n", gpuarr_dtypes[v->traits.dtype].opencl);
    for (int i = 0; i < GPUARR_COUNT_OF(sizes); i++)
        gpuarr_text_printf(text, "#define %s %d\n", sizes[i].name, sizes[i].value);
    gpuarr_text_put(text, gpuarr_matmul_cl);
    for (int i = 0; i < MOST_FILES && kinds[tile->kind].files[i]; i++)
        gpuarr_text_put(text, kinds[tile->kind].files[i]);
}

/* Each source begins as its epilogue's, which knows whether it needs doubles. */
gpuarr_cl_source gpuarr_cl_matmul_source(const gpuarr_cl_matmul_variant *variant)
{
    const gpuarr_cl_tile *tile = &variant->traits.tile;
    gpuarr_cl_source source = gpuarr_cl_source_of(&variant->epilogue->variant);
    source.name = kinds[tile->kind].name;
    source.group = tile->group;
    source.is_for_hopper = tile->kind == GPUARR_CL_MATMUL_WGMMA;
    source.key = gpuarr_hash_more(source.key, &variant->traits, sizeof variant->traits);
    source.render = render;
    source.variant = variant;
    return source;
}

static void render_sum(gpuarr_text *text, const void *epilogue)
{
    gpuarr_cl_write_epilogue(text, epilogue);
    gpuarr_text_put(text, gpuarr_matmul_sum_cl);
}

gpuarr_cl_source gpuarr_cl_matmul_sum_source(const gpuarr_cl_epilogue *epilogue, int64_t group)
{
    gpuarr_cl_source source = gpuarr_cl_source_of(&epilogue->variant);
    source.name = "matmul_sum";
    source.group = group;
    source.render = render_sum;
    source.variant = epilogue;
    return source;
}
