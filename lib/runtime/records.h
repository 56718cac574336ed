/* The calibration file: a model for the host and for each device, and what each was measured on. */
#ifndef GPUARR_RUNTIME_RECORDS_H
#define GPUARR_RUNTIME_RECORDS_H

#include "runtime/model.h"

typedef struct gpuarr_record {
    char name[GPUARR_NAME_SIZE], platform[GPUARR_NAME_SIZE], driver[GPUARR_NAME_SIZE];
    int64_t units; /* a device's compute units, or the host's threads */
    gpuarr_model model;
} gpuarr_record;

/* None, or the host's and then the devices'. The owner frees `items`. */
typedef struct gpuarr_records {
    int count;
    gpuarr_record *items;
} gpuarr_records;

/* Gives none for a file that does not exist, or on failure. An error names the file and line. */
gpuarr_status gpuarr_records_read(const char *path, gpuarr_records *records);

/* Makes `folder` if need be, and replaces the file at `path` in it. */
gpuarr_status gpuarr_records_write(const char *folder, const char *path,
                                   const gpuarr_records *records);

#endif
