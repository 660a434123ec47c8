/* The lines of an account: finding one by its key, and merging several. */
#include "accountant.h"

size_t account_find_line(Account *account, const AccountLine *line)
{
    uintptr_t key[] = {
        line->gpu,  line->part,        (uintptr_t)line->cause, (uintptr_t)line->family,
        line->name, line->is_self_time};
    size_t index = interner_add(&account->keys, key, sizeof key);
    if (index == account->lines.count) {
        ARRAY_PUSH(account->lines, *line);
        AccountLine *added = &ARRAY_LAST(account->lines);
        added->time = added->count = added->saved = 0;
    }
    return index;
}

void line_merge(AccountLine *sum, const AccountLine *line)
{
    sum->time = saturating_add(sum->time, line->time);
    sum->saved = saturating_add(sum->saved, line->saved);
    sum->count += line->count;
    if (range_length(line->longest.time) > range_length(sum->longest.time))
        sum->longest = line->longest;
}

void account_add_line(Account *account, const AccountLine *line)
{
    size_t index = account_find_line(account, line);
    line_merge(&account->lines.items[index], line);
}

const char *line_label(const AccountLine *line)
{
    if (line->part == PART_COMPUTE)
        return line->family;
    return line->cause ? line->cause->name : "other copies and fills";
}

static int compare_lines(const void *first_item, const void *second_item)
{
    const AccountLine *first = first_item;
    const AccountLine *second = second_item;
    return first->time != second->time
               ? COMPARE(second->time, first->time)
               : COMPARE(first->longest.time.start, second->longest.time.start);
}

AccountLines account_sum(const Account *account, LineKey *key_of, const void *context)
{
    AccountLines sums = {0};
    Interner keys = {0};
    FOR_EACH (const AccountLine, line, account->lines) {
        Text key = key_of(line, context);
        if (!key.bytes)
            continue;
        uint32_t index = interner_add(&keys, key.bytes, key.length);
        if (index == sums.count)
            ARRAY_PUSH(sums, *line);
        else
            line_merge(&sums.items[index], line);
    }
    interner_free(&keys);
    ARRAY_SORT(sums, compare_lines);
    return sums;
}

static Text label_in_part(const AccountLine *line, const void *part)
{
    return line->part == *(const Part *)part ? text_of(line_label(line)) : (Text){0};
}

AccountLines account_split_part(const Account *account, Part part)
{
    return account_sum(account, label_in_part, &part);
}

AccountShares account_shares(const Account *account)
{
    const Periods *periods = &account->periods;
    AccountShares shares = {.step_time = periods_step_time(periods),
                            .has_steps = periods->step_count};
    for (Part part = 0; part < PART_COUNT; part++) {
        AUTO_FREE AccountLines lines = account_split_part(account, part);
        for (size_t i = 0; i < lines.count; i++) {
            const char *whole = part == PART_COMM     ? "communication"
                                : part == PART_COPIES ? "copies"
                                                      : NULL;
            const char *label = line_label(&lines.items[i]);
            if (!i || !whole)
                ARRAY_PUSH(shares.list, (AccountShare){whole ? whole : label, part, 0});
            ARRAY_LAST(shares.list).share += ratio(lines.items[i].time, periods->total);
        }
    }
    return shares;
}
