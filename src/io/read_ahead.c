/* Hands blocks to threads in order, and the finished ones to the reader. */
#include "read_ahead.h"

enum { BLOCK_BYTES = 512 << 10 };

typedef struct {
    char *bytes;
    size_t size;
    bool is_ready;
} Block;

/* Block n lies in slot n modulo their count. The lock guards `is_ready` and what follows it here.
 */
struct ReadAhead {
    AheadSource source;
    Block slots[MOST_BLOCK_SLOTS];
    size_t slot_count;
    pthread_t helpers[MOST_BLOCK_SLOTS / 2];
    size_t helper_count;
    size_t used;      /* of the reader's block */
    bool holds_block; /* the reader has seen that it is ready */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t claimed, taken;
    bool is_producing, has_ended, is_stopping;
};

static bool can_claim(const ReadAhead *ahead)
{
    return !ahead->has_ended && !ahead->is_producing &&
           ahead->claimed - ahead->taken < ahead->slot_count;
}

/* Called with the lock, which it gives up while it works. */
static void fill_next_block(ReadAhead *ahead)
{
    const AheadSource *source = &ahead->source;
    size_t slot = ahead->claimed % ahead->slot_count;
    int64_t offset = (int64_t)(ahead->claimed++ * BLOCK_BYTES);
    Block *block = &ahead->slots[slot];
    ahead->is_producing = source->is_sequential;
    pthread_mutex_unlock(&ahead->lock);
    if (!block->bytes)
        block->bytes = memory_allocate(BLOCK_BYTES + BLOCK_PADDING, 1);
    block->size = source->produce(source->context, offset, block->bytes, BLOCK_BYTES);
    memset(block->bytes + block->size, 0, BLOCK_PADDING);

    pthread_mutex_lock(&ahead->lock);
    ahead->is_producing = false;
    ahead->has_ended |= block->size < BLOCK_BYTES;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    source->work.prepare(source->work.context, slot, (Text){block->bytes, block->size}, offset);

    pthread_mutex_lock(&ahead->lock);
    block->is_ready = true;
    pthread_cond_broadcast(&ahead->changed);
}

static void work_or_wait(ReadAhead *ahead)
{
    if (can_claim(ahead))
        fill_next_block(ahead);
    else
        pthread_cond_wait(&ahead->changed, &ahead->lock);
}

static void *help(void *argument)
{
    ReadAhead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_stopping && !ahead->has_ended)
        work_or_wait(ahead);
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

ReadAhead *read_ahead_start(AheadSource source, int threads)
{
    ReadAhead *ahead = memory_zeroed(1, sizeof *ahead);
    ahead->source = source;
    ahead->slot_count = MIN(2 * (size_t)threads + 2, MOST_BLOCK_SLOTS);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    size_t wanted = MIN((size_t)threads - 1, COUNT_OF(ahead->helpers));
    while (ahead->helper_count < wanted &&
           thread_start(&ahead->helpers[ahead->helper_count], help, ahead))
        ahead->helper_count++;
    return ahead;
}

void read_ahead_stop(ReadAhead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_cond_broadcast(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    for (size_t i = 0; i < ahead->helper_count; i++)
        pthread_join(ahead->helpers[i], NULL);
    for (size_t i = 0; i < ahead->slot_count; i++)
        memory_free(ahead->slots[i].bytes);
    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    memory_free(ahead);
}

/* A block that is not full is the last, and is never given back. */
static const Block *hold_block(ReadAhead *ahead)
{
    if (ahead->holds_block && ahead->used < BLOCK_BYTES)
        return &ahead->slots[ahead->taken % ahead->slot_count];
    pthread_mutex_lock(&ahead->lock);
    if (ahead->holds_block) {
        ahead->slots[ahead->taken++ % ahead->slot_count].is_ready = false;
        ahead->used = 0;
        pthread_cond_broadcast(&ahead->changed);
    }
    const Block *block = &ahead->slots[ahead->taken % ahead->slot_count];
    while (!block->is_ready)
        work_or_wait(ahead);
    pthread_mutex_unlock(&ahead->lock);
    ahead->holds_block = true;
    return block;
}

size_t read_ahead_take(ReadAhead *ahead, char *bytes, size_t size)
{
    size_t done = 0;
    for (size_t count = 1; count && done < size; done += count) {
        const Block *block = hold_block(ahead);
        count = MIN(size - done, block->size - ahead->used);
        if (bytes)
            memcpy(bytes + done, block->bytes + ahead->used, count);
        ahead->used += count;
    }
    return done;
}

int read_ahead_slot_at(const ReadAhead *ahead, int64_t offset)
{
    bool is_in_hand = ahead->holds_block && (size_t)offset / BLOCK_BYTES == ahead->taken;
    return is_in_hand ? (int)(ahead->taken % ahead->slot_count) : -1;
}
