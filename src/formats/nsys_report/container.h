/* The outside of an Nsight Systems report: a line of text, sections, and a table of contents.
 * The largest section is a row of frames, each of which holds one protobuf message. */
#ifndef GPUSCOPE_FORMATS_NSYS_REPORT_CONTAINER_H
#define GPUSCOPE_FORMATS_NSYS_REPORT_CONTAINER_H

#include "gpuscope/io/input_file.h"
#include "message.h"

#define REPORT_MAGIC "NVIDIA Tegra Profiler Report"

/* Where a frame's bytes are in the file. */
typedef struct {
    int64_t offset;
    size_t length;
    size_t unpacked_length; /* 0 unless it is packed with LZ4 */
} ReportFrame;

/* The messages that describe the whole report. */
typedef enum {
    PART_OPTIONS,
    PART_CLOCKS,
    PART_SESSION,
    PART_COUNTS,
    PART_STRINGS,
    PART_THREADS,
    PART_TARGET,
    PART_SCHEMAS,
    PART_COUNT
} ReportPart;

typedef ARRAY(char) FrameBytes;

typedef struct {
    int year;               /* of the Nsight Systems that wrote it; 0 if it does not say */
    Text parts[PART_COUNT]; /* absent where the report has none */
    FrameBytes storage[PART_COUNT];
    ARRAY(ReportFrame) batches; /* of events */
} Container;

typedef enum {
    CONTAINER_READ,
    CONTAINER_CUT,     /* it has no table of contents */
    CONTAINER_UNKNOWN, /* damaged, or laid out in another way */
} ContainerResult;

/* Whatever the result, end with container_free(). */
ContainerResult container_read(Container *container, const InputFile *file);
void container_free(Container *container);

/* The frame's message, which lies in `storage`. Absent if it is damaged. */
Text container_unpack(const InputFile *file, ReportFrame frame, FrameBytes *storage);

#endif
