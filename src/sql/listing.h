/* A listing is a virtual table that is simply read from top to bottom. */
#ifndef GPUSCOPE_SQL_LISTING_H
#define GPUSCOPE_SQL_LISTING_H

#include "session.h"

/* A listing numbers its rows as it likes, by a group and a row in it. Both start at 0. */
typedef struct {
    size_t group, row;
} ListingPlace;

typedef struct Listing Listing;

struct Listing {
    const char *name;
    const Column *columns;
    size_t column_count;
    QueryNeeds needs;
    /* Moves on to the first row at or after the place, and fills in its cells. False at the end. */
    bool (*read)(Listing *listing, ListingPlace *place, Value *cells);
    Session *session;
    const View *view; /* of a view's listing, as is the table once it is built */
    Table table;
};

/* Registers a copy, and gives SQLite's result code. */
int listing_add(Session *session, Listing listing);

#endif
