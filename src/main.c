/* The program's entry. */
#include "gpuscope/cli/cli.h"

int main(int count, char **words)
{
    return (int)cli_main(count, words);
}
