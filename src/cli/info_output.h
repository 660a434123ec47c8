/* The two forms that `info` is printed in. */
#ifndef GPUSCOPE_CLI_INFO_OUTPUT_H
#define GPUSCOPE_CLI_INFO_OUTPUT_H

#include "gpuscope/render/table_text.h"

typedef struct {
    const Selection *selection;
    Inventory inventory;
    const WriteOptions *options;
    Buffer *out;
} Info;

void info_write_text(const Info *info);
void info_write_json(const Info *info);

#endif
