/* Shows the user's own source around a frame. The path comes from the trace, so only Python files
 * are opened, and only to be displayed. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gpuscope/analysis/details.h"
#include "gpuscope/meaning/ancestry.h"

enum { LINES_BEFORE = 2, LINES_AFTER = 4, LARGEST_FILE = 4 << 20, LONGEST_LINE = 200 };

static bool read_source(const char *path, Buffer *out)
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_FILE) {
        AUTO_FREE char *bytes = memory_allocate((size_t)status.st_size, 1);
        ssize_t count = file_read_at(descriptor, bytes, (size_t)status.st_size, 0);
        buffer_add_bytes(out, bytes, (size_t)MAX(count, 0));
    }
    close(descriptor);
    return out->length;
}

void details_add_source(Properties *lines, const char *frame_text, const char *trace_path)
{
    Frame frame;
    if (!frame_parse(text_of(frame_text), &frame) || !text_ends(frame.file, ".py"))
        return;
    const char *slash = strrchr(trace_path, '/');
    int directory_length = slash ? (int)(slash + 1 - trace_path) : 0;
    AUTO(buffer_free) Buffer path = {0};
    AUTO(buffer_free) Buffer source = {0};
    buffer_printf(&path, "%.*s%.*s", directory_length, trace_path, (int)frame.file.length,
                  frame.file.bytes);
    Text rest =
        read_source(path.bytes + directory_length, &source) || read_source(path.bytes, &source)
            ? text_of_buffer(&source)
            : (Text){0};
    Text line;
    for (int64_t number = 1; number - LINES_AFTER <= frame.line && text_split(&rest, "\n", &line);
         number++) {
        line = text_before(line, "\r");
        if (number + LINES_BEFORE >= frame.line)
            properties_add(lines, "", "%s%5lld  %.*s", number == frame.line ? "▸" : " ",
                           (long long)number, (int)MIN(line.length, LONGEST_LINE), line.bytes);
    }
}
