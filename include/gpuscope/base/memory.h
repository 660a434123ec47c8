/* Checked allocation. These never return NULL: running out ends the program with a message
 * (see emergency.h). Release everything with free(). */
#ifndef GPUSCOPE_BASE_MEMORY_H
#define GPUSCOPE_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

void *memory_allocate(size_t count, size_t size);
/* Large zeroed blocks cost nothing until they are written, which sparse side tables rely on. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *block, size_t count, size_t size);
void *memory_copy(const void *items, size_t count, size_t size);
char *memory_copy_text(const char *text);

/* For a large block that will be written whole: asks for huge pages, where there are any. */
void *memory_allocate_dense(size_t count, size_t size);

/* One huge page, which costs a fraction of as many bytes of ordinary ones. */
enum { HUGE_PAGE_BYTES = 2 << 20 };
void *memory_allocate_huge_page(void);
/* Says that these bytes are about to be written, so that their pages come at once and not singly.
 */
void memory_prepare(void *bytes, size_t size);

/* Makes the allocator hand large freed blocks straight back to the system. Call once, early. */
void memory_tune(void);

#endif
