/* The files that people take for traces, and the advice for each. */
#include "refusal.h"

enum { ZEROED_BYTES = 100, TAR_MAGIC_OFFSET = 257 };

static const char utf16_advice[] = "UTF-16 text; use `iconv -f UTF-16 -t UTF-8 FILE | gpuscope -`";

static const struct {
    const char *magic, *advice;
} known_files[] = {
    {"NVR",
     "an Nsight Compute report, which has no timeline; read it with `ncu --import FILE`, and "
     "record a timeline with `nsys profile`"},
    {"PK\x03\x04", "a zip archive; unzip it and open the traces inside"},
    {"7z\xBC\xAF", "a 7-Zip archive; unpack it with `7z x FILE` and open the traces inside"},
    {"\x83\xAF\x70\xD1", "an XPlane profile in a riegeli container, which is not read; open the "
                         ".xplane.pb or .trace.json.gz of the same recording"},
    {"\n\xEF\xBF\xBD",
     "a binary profile that was saved as text, which destroyed it; copy it again as binary"},
    {"\xFF\xFE", utf16_advice},
    {"\xFE\xFF", utf16_advice},
};

static bool is_zeroed(Text head)
{
    for (size_t i = 0; i < MIN(head.length, ZEROED_BYTES); i++)
        if (head.bytes[i])
            return false;
    return true;
}

static bool is_tar(Text head)
{
    return head.length > TAR_MAGIC_OFFSET &&
           text_starts(text_between(head.bytes + TAR_MAGIC_OFFSET, head.bytes + head.length),
                       "ustar");
}

static const char *advice_for_contents(Text head)
{
    if (!head.length)
        return "the file is empty; the profiler may not have finished, or the copy failed";
    if (is_zeroed(head))
        return "its header is zeroed, as an interrupted `nsys export` or copy leaves it; export or "
               "copy it again";
    for (size_t i = 0; i < COUNT_OF(known_files); i++)
        if (text_starts(head, known_files[i].magic))
            return known_files[i].advice;
    if (is_tar(head))
        return "a tar archive; unpack it with `tar xf FILE` and open the traces inside";
    if (text_find(text_before(head, "\n"), "Counter_Name"))
        return "rocprofv3's table of counters, which has no timeline; record with --kernel-trace "
               "and open the _kernel_trace.csv";
    if (text_find(head, "Duration (") && text_find(head, "GrdX"))
        return "a table that Nsight Systems printed, which lacks the host's side; open the "
               ".nsys-rep or "
               ".sqlite file that it was printed from";
    if (text_find(head, "Profiling result:") || text_find(head, "Registers Per Thread"))
        return "a table that nvprof printed; record with `nvprof -o run.nvvp` and open that file";
    if (text_find(head, "_Timestamp"))
        return "a table like rocprofv3's, but its heading lacks Start_Timestamp, End_Timestamp or "
               "the column of names; open the file that rocprofv3 wrote";
    return "not a trace: neither a profiler's database, protobuf or CSV, nor Chrome JSON; see "
           "gpuscope-formats(7)";
}

static const char *advice_for_tables(const Messages *tables)
{
    for (size_t i = 0; i < tables->count; i++) {
        Text name = text_of(tables->items[i]);
        if (text_starts(name, "CUPTI_ACTIVITY_KIND_") || text_starts(name, "rocpd_"))
            return "a profiler database with an unknown schema: its string table is missing; "
                   "export it again from the profiler";
    }
    return "a SQLite database, but not from nvprof, Nsight Systems, rocprofv3, rocmProfileData or "
           "DeepView; see gpuscope-formats(7) for how to record a trace";
}

void refusal_explain(const Probe *probe)
{
    const Codec *codec = codec_of_contents(probe->head);
    if (probe->has_listed_tables)
        error_set(probe->error, "%s", advice_for_tables(&probe->tables));
    else if (codec)
        error_set(probe->error, "compressed with %s; use `%s -dc FILE | gpuscope -`", codec->name,
                  codec->name);
    else
        error_set(probe->error, "%s", advice_for_contents(probe->head));
}
