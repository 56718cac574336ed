#include "expr/call.h"

const gpuarr_function gpuarr_train_functions[] = {
    {0},
};
