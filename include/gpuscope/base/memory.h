/* Checked allocation. These never return NULL: running out ends the program with a message
 * (see emergency.h). Release everything with memory_free(), since a large block may be a mapped
 * file. */
#ifndef GPUSCOPE_BASE_MEMORY_H
#define GPUSCOPE_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *memory_allocate(size_t count, size_t size);
/* Large zeroed blocks cost nothing until they are written, which sparse side tables rely on. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
void *memory_copy(const void *items, size_t count, size_t size);
char *memory_copy_text(const char *text);
void memory_free(void *block);

/* Before the declaration of a local variable: it is released when its block is left, in any way. */
#define AUTO(release) __attribute__((cleanup(release)))
/* The same for a pointer to a block, and for an ARRAY. */
#define AUTO_FREE AUTO(memory_free_at)
/* Frees the block whose address is stored at the start of the variable. */
void memory_free_at(void *variable);

/* For a large block that will be written whole: asks for huge pages, where there are any. */
void *memory_allocate_dense(size_t count, size_t size);

/* One huge page, which costs a fraction of as many bytes of ordinary ones. */
enum { HUGE_PAGE_BYTES = 2 << 20 };
void *memory_allocate_huge_page(void);
/* Says that these bytes are about to be written, so that their pages come at once and not singly.
 */
void memory_prepare(void *bytes, size_t size);

/* Call once, early. Large freed blocks then go straight back to the system, and large blocks that
 * would not fit in the available bytes are kept in files on a disk. */
void memory_set_up(uint64_t available);
/* The bytes that such files can still take. */
uint64_t memory_spill_room(void);

/* Pages of a file that stand in for a block. */
typedef struct {
    void *block;
    size_t size;
    void (*forget)(void *context); /* called before it is unmapped; may be NULL */
    void *context;
} MappedBlock;

/* From now on memory_free() and memory_resize() take the block. */
void memory_adopt(MappedBlock mapped);

#endif
