/* What a row or a bar is about. Drawing chooses colours by it; a table has none of its own. */
#ifndef GPUSCOPE_TABLE_SUBJECT_H
#define GPUSCOPE_TABLE_SUBJECT_H

#include "gpuscope/query/catalog.h"

/* The three from TOPIC_COMPUTE on are the classes of GPU work, in their order. */
typedef enum {
    TOPIC_NONE,
    TOPIC_IDLE,
    TOPIC_PROBLEM,
    TOPIC_COMPUTE,
    TOPIC_COMM,
    TOPIC_MEMORY,
    TOPIC_HOST,
    TOPIC_OTHER,
    TOPIC_COUNT
} Topic;

typedef struct {
    uint8_t topic;
    uint8_t name_hash; /* tells names apart, alike in every table and every run; or 0 */
} Subject;

static inline Subject class_subject(WorkClass work_class)
{
    return (Subject){(uint8_t)(TOPIC_COMPUTE + work_class), 0};
}

Subject event_subject(const Catalog *catalog, EventId event);

#endif
