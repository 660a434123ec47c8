/* What each command is called, and its help. */
#include "gpuscope/cli/cli.h"

const Command commands[COMMAND_COUNT] = {
    {"", "FILE...", "browse the timeline and tables; without a terminal, as info",
     "gpuscope report.nsys-rep"},
    {"info", "FILE...", "what is in it, and how busy each GPU was",
     "gpuscope info report.sqlite\ngpuscope info report.sqlite --format json"},
    {"summary", "FILE...", "tables that say where the time went",
     "gpuscope summary report.sqlite --views kernel --by grid --top 10"},
    {"events", "FILE...", "the selected events, a row each",
     "gpuscope events report.sqlite -f 'class:comm dur>1ms' --format csv"},
    {"timeline", "FILE...", "the timeline as text, for a job log",
     "gpuscope timeline report.sqlite --step 20 --width 120"},
    {"slice", "FILE...", "write the selection as a small trace of the same format",
     "gpuscope slice report.sqlite --step 20\ngpuscope slice report.sqlite -s 0.5 -e 0.6 --to "
     "chrome -o cut.json.gz"},
    {"truncate", "FILE...", "slice --no-api, over the whole trace",
     "gpuscope truncate report.sqlite -o small.sqlite"},
    {"diff", "BEFORE AFTER", "compare the steps, kernels or layers of two runs",
     "gpuscope diff before.sqlite after.sqlite --views step --fail-over 5"},
    {"query", "FILE... --sql TEXT", "ask in SQL, of events, gpus, counters and every view",
     "gpuscope query report.sqlite --sql 'select max(dur_ns) from events'"},
    {"digest", "FILE... -o FOLDER", "write a small file a rank, to open thousands as one",
     "srun gpuscope digest run42/ -o digests/\ngpuscope digests/"},
    {"completion", "bash|zsh|fish", "print a completion script",
     "gpuscope completion bash > gpuscope.bash"},
};
