/* Blocks that are mapped files, and the scratch files that take what memory cannot. */
#ifndef GPUSCOPE_BASE_MAPPED_H
#define GPUSCOPE_BASE_MAPPED_H

#include "gpuscope/base/memory.h"

enum { PAGE_BYTES = 4096 };

/* 0 for a block that is not mapped. */
size_t mapped_size(const void *block);
/* False for a block that is not mapped. */
bool mapped_free(void *block);

/* Zeroed. NULL if the disk is full. */
void *mapped_allocate(size_t size);
/* The bytes that mapped_allocate() has room for; 0 where such files would take memory too. */
uint64_t mapped_room(void);

#endif
