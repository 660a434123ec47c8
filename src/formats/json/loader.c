/* The ids and names of a Chrome trace's processes and threads. */
#include "loader.h"

int64_t chrome_id(Chrome *chrome, Text value)
{
    Text bare = json_bare(value);
    int64_t number = 0;
    size_t used = text_integer(bare, &number);
    /* Paddle's "4242(Python)" and "4242(C++)" are one thread. */
    bool is_number = !bare.length || used == bare.length || (used && bare.bytes[used] == '(');
    if (is_number && number >= -1)
        return number;
    return -2 - (int64_t)builder_name(chrome->builder, json_string(value, &chrome->scratch));
}

Text chrome_id_text(const Chrome *chrome, int64_t id)
{
    return id < -1 && id != DRIVING_PROCESS
               ? interner_text(&chrome->builder->names, (uint32_t)(-2 - id))
               : (Text){0};
}

uint32_t chrome_thread(Chrome *chrome, const JsonEvent *event)
{
    /* An export moves what does not nest to a thread of its own, and says where it belongs. */
    Key thread = event_has(event, ARG_OWN_THREAD) ? ARG_OWN_THREAD : KEY_TID;
    TrackKey key = {.pid = chrome_id(chrome, event_value(event, KEY_PID)),
                    .id = chrome_id(chrome, event_value(event, thread)),
                    .type = TRACK_THREAD};
    return builder_track(chrome->builder, &key);
}

Text chrome_process_name(const Chrome *chrome, int64_t pid)
{
    NameId name = (NameId)number_map_get(&chrome->process_names, pid, 0);
    return name ? interner_text(&chrome->builder->names, name) : chrome_id_text(chrome, pid);
}

Text chrome_thread_name(const Chrome *chrome, int64_t pid, int64_t thread)
{
    int64_t key[] = {pid, thread};
    uint32_t index = interner_find(&chrome->thread_keys, key, sizeof key);
    return index == NOT_INTERNED
               ? chrome_id_text(chrome, thread)
               : interner_text(&chrome->builder->names, chrome->thread_names.items[index]);
}

void chrome_read_stated_operator(Chrome *chrome, const JsonEvent *event, Key scope,
                                 Payload *payload)
{
    if (!event_has(event, ARG_OPERATOR))
        return;
    payload->operation = builder_name(
        chrome->builder, json_string(event_value(event, ARG_OPERATOR), &chrome->scratch));
    payload->scope =
        builder_name(chrome->builder, json_string(event_value(event, scope), &chrome->scratch));
}
