/* Interns names, and makes the text that is shown for each. */
#include "gpuscope/trace/names.h"

#include "gpuscope/base/escape.h"
#include "gpuscope/base/secrets.h"

static const char *keep_shown(Names *names, Text stored)
{
    AUTO(buffer_free) Buffer changed = {0};
    AUTO(buffer_free) Buffer safe = {0};
    /* A process or a range can be named after a command line, and names go into pages and digests.
     */
    bool is_changed = demangle(&changed, stored.bytes) || secrets_mask(&changed, stored, false);
    escape_for_terminal(&safe, is_changed ? text_of_buffer(&changed) : stored);
    bool is_same = text_is(stored, buffer_text(&safe));
    return is_same ? stored.bytes : interner_keep(&names->stored, text_of_buffer(&safe));
}

NameId names_add(Names *names, Text stored)
{
    NameId name = interner_add(&names->stored, stored.bytes, stored.length);
    if (name == names->shown.count) {
        ARRAY_PUSH(names->shown, keep_shown(names, interner_text(&names->stored, name)));
        ARRAY_PUSH(names->kinds, 0);
    }
    return name;
}

void names_free(Names *names)
{
    interner_free(&names->stored);
    ARRAY_FREE(names->shown);
    ARRAY_FREE(names->kinds);
}
